#pragma once

#include <cstdint>
#include <vector>

#include "base/random.hpp"
#include "topics/directions.hpp"

namespace evenhand::topics {

// The leaves of a random projection tree: points of one leaf are likely to be near each other.
struct Partition {
  // Every point, leaf after leaf.
  std::vector<std::uint32_t> order;
  // Where each leaf begins in `order`, and then its size.
  std::vector<std::size_t> bounds;
};

Partition partition(const Directions& points, std::size_t leaf_size, Random random);

}  // namespace evenhand::topics
