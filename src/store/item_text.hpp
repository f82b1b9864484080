#pragma once

#include <optional>
#include <string_view>

#include "domain/item.hpp"

namespace evenhand {

// Reads an item straight from the store's JSON, since a large run may have one for each reply. Nothing for a text with
// a field that is not a plain prompt's, or is of another type: that is for `from_json`.
std::optional<Item> read_item_text(std::string_view text);

}  // namespace evenhand
