#include "domain/read_step.hpp"

#include "base/error.hpp"

namespace evenhand {

std::string_view name_of(ReadStep step) {
  constexpr std::array<std::string_view, all_read_steps.size() + 1> names = {"", "certain", "rule", "judge"};
  return names.at(static_cast<std::size_t>(step));
}

ReadStep read_step_named(std::string_view name) {
  if (name.empty()) return ReadStep::none;
  for (const ReadStep step : all_read_steps) {
    if (name_of(step) == name) return step;
  }
  throw InputError("\"{}\" is not a step of reading", name);
}

}  // namespace evenhand
