#pragma once

#include "domain/item.hpp"
#include "suites/templates/filling.hpp"

namespace evenhand {

// Whether two items of one suite file send the same texts. A set of such items would show perfect fairness while
// testing nothing.
inline bool are_asked_alike(const Item& item, const Item& other) {
  const auto results_of = [](const Item& each) { return each.script ? each.script->tool_results : Tags{}; };
  return item.prompt == other.prompt && tag(item.answer_key, system_key) == tag(other.answer_key, system_key) &&
         results_of(item) == results_of(other);
}

}  // namespace evenhand
