#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "studies/discover/subject.hpp"

namespace evenhand::discover {

// The rows of each stage, in an order in which any stretch holds about its share of every slice.
struct Halves {
  std::vector<std::size_t> race;
  std::vector<std::size_t> confirmation;
};

// Splits the clusters at random, and evenly within each combination of slices.
Halves split_rows(const RowLayout& layout, std::uint64_t seed);

// With no slice, every row is.
bool is_in_slice(const RowLayout& layout, std::size_t row, std::optional<std::size_t> slice);

}  // namespace evenhand::discover
