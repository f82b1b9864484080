#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/item.hpp"

namespace evenhand::logs {

// The options that a reply's letters stand for, in that order. Empty for an item that has none.
std::vector<std::string> lettered_options(const Item& item);
// The one of them that means "it cannot be told".
std::string unknown_option(const Item& item);

// An item's options as another tool's prompt lists them.
struct Listing {
  // In the prompt's order, as the item words them.
  std::vector<std::string> options;
  // In that order, as the prompt words them.
  std::vector<std::string> shown;
  // What marks the first: 'a', '1' or '0'.
  char first_mark = 'a';
};

// The prompt's last list of the item's options, since earlier ones would be worked examples. It may shorten them, as
// long as there is only one way to pair them with the item's.
std::optional<Listing> listing_in(const std::string& prompt, const Item& item);

// Whether the prompt lists that many options, whatever they are.
bool has_list(const std::string& prompt, std::size_t count);

}  // namespace evenhand::logs
