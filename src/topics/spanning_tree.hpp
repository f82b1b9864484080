#pragma once

#include <cstdint>
#include <vector>

#include "base/context.hpp"
#include "topics/matrix.hpp"

namespace evenhand::topics {

struct Link {
  std::uint32_t a = 0;
  std::uint32_t b = 0;
  double length = 0;
};

// The minimum spanning tree of points in a few dimensions, shortest link first, by mutual reachability: the largest of
// two points' distance and each one's distance to its `neighbours`-th nearest other. There must be more points than
// that.
std::vector<Link> reachability_tree(const Context& context, const Matrix<float>& points, std::size_t neighbours,
                                    std::size_t threads = 0);

}  // namespace evenhand::topics
