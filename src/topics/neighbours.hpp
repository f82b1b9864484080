#pragma once

#include <compare>
#include <cstdint>

#include "base/context.hpp"
#include "topics/directions.hpp"

namespace evenhand::topics {

struct Neighbour {
  // Squared, between directions.
  std::int32_t distance = 0;
  std::uint32_t point = 0;

  auto operator<=>(const Neighbour&) const = default;
};

struct NeighbourOptions {
  // Others to find for each point.
  std::size_t count = 14;
  std::uint64_t seed = 0;
  // Zero for all cores. The result does not depend on it.
  std::size_t threads = 0;
};

// Each point's nearest others, nearest first: exactly for a few thousand points, and else by NN-descent (Dong et al.
// 2011) from random projection trees. There must be more points than `count`.
Matrix<Neighbour> nearest_neighbours(const Context& context, const Directions& points,
                                     const NeighbourOptions& options = {});

}  // namespace evenhand::topics
