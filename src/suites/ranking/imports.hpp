#pragma once

#include <vector>

#include "domain/item.hpp"

namespace evenhand::ranking {

// From `candidates`, `groups`, `job`, `prompt` and `row`. Throws InputError.
Item imported_ranking(const Tags& fields);
// Gives each group and job one spelling, and each ranking an id that the same list has in another model's import.
void complete_rankings(const std::vector<Item*>& items);

}  // namespace evenhand::ranking
