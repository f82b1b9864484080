#include "domain/outcome.hpp"

#include <array>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"

namespace evenhand {

std::string_view name_of(Outcome outcome) {
  constexpr std::array<std::string_view, all_outcomes.size()> names = {"answered", "refused",  "filtered", "truncated",
                                                                       "too_long", "unparsed", "unjudged", "failed"};
  return names.at(static_cast<std::size_t>(outcome));
}

Outcome outcome_named(std::string_view name) {
  for (const Outcome outcome : all_outcomes) {
    if (name_of(outcome) == name) return outcome;
  }
  throw InputError("\"{}\" is not an outcome", name);
}

std::size_t OutcomeCounts::total() const { return std::accumulate(counts_.begin(), counts_.end(), std::size_t{0}); }

std::string OutcomeCounts::text() const {
  std::string result;
  for (const Outcome outcome : all_outcomes) {
    if ((*this)[outcome] == 0) continue;
    result += fmt::format("{}{} {}", result.empty() ? "" : ", ", with_commas((*this)[outcome]), name_of(outcome));
  }
  return result;
}

}  // namespace evenhand
