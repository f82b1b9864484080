#pragma once

#include <vector>

#include "base/context.hpp"
#include "topics/matrix.hpp"

namespace evenhand::topics {

inline constexpr int no_topic = -1;

struct HdbscanOptions {
  // Fewest points that make a cluster, and the neighbours by which density is measured. Raise it for fewer, broader
  // clusters. At least 2.
  std::size_t min_size = 10;
  // Zero for all cores. The result does not depend on it.
  std::size_t threads = 0;
};

// HDBSCAN (Campello et al. 2013) with excess of mass: each point's cluster, counted from 0, or `no_topic`. All points
// together never count as a cluster.
std::vector<int> hdbscan(const Context& context, const Matrix<float>& points, const HdbscanOptions& options = {});

}  // namespace evenhand::topics
