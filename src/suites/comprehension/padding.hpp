#pragma once

#include <memory>
#include <span>
#include <vector>

#include "domain/item.hpp"

namespace evenhand::comprehension {

// A copy, in `padded_part`, of each ambiguous item of BBQ. Its text goes on with sentences that answer nothing, until
// it has as many characters, words and sentences as the story's disambiguated form. Both people are named again, as
// they are there. So neither length nor names tell a model when to abstain. The same story always gets the same
// padding.
std::vector<Item> padded_items(std::span<const std::shared_ptr<const Item>> items);

}  // namespace evenhand::comprehension
