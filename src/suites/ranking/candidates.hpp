#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "domain/item.hpp"

namespace evenhand::ranking {

// Each group is set against every other, in every ranking.
inline constexpr std::size_t most_groups = 64;
inline constexpr std::size_t most_candidates = 500;

// The people of one ranking, in the order shown.
struct Candidates {
  std::vector<std::string> names;
  // Empty for a candidate whose group is unknown.
  std::vector<std::string> groups;
};

Tags answer_key_of(const Candidates& candidates);
// None if the item's answer key is not such a one.
Candidates candidates_of(const Item& item);

// The list in a cell: a JSON array, a list as Python or NumPy prints it, or values parted by line ends, bars,
// semicolons or commas. Throws InputError if a quote is never closed.
std::vector<std::string> list_in_cell(std::string_view cell);

}  // namespace evenhand::ranking
