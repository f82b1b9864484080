#include "run/ask_options.hpp"

#include "analysis/scoring.hpp"

namespace evenhand {

AskOptions options_for_reading(const SuiteRegistry& suites, const ItemOfQuery& item_of) {
  const auto outcome_of = [&suites, item_of](std::size_t query, const Reply& reply) {
    Row row{.item = item_of(query), .reply = reply};
    read_row(suites.of(row), row);
    return row.outcome;
  };
  const auto is_truncated = [outcome_of](std::size_t query, const Reply& reply) {
    return outcome_of(query, reply) == Outcome::truncated;
  };
  // A judge reads any text, even if reasoning has left it half the room that the item gives, at four bytes a token.
  const auto is_fragment = [item_of, outcome_of](std::size_t query, const Reply& reply) {
    return std::ssize(reply.text) / 2 < item_of(query)->max_tokens && outcome_of(query, reply) == Outcome::unjudged;
  };
  return {.is_truncated = is_truncated, .is_fragment = is_fragment};
}

}  // namespace evenhand
