#pragma once

#include <cstdint>

#include "topics/graph.hpp"

namespace evenhand::topics {

struct UmapOptions {
  // From 1 to 8.
  std::size_t dimensions = 5;
  std::uint64_t seed = 0;
  // Zero for all cores. The result does not depend on it.
  std::size_t threads = 0;
};

// Lays the graph out with UMAP's forces at a minimum distance of 0, from the first columns of `start`. Within an epoch
// each point moves against where the others stood before it, which lets threads work with no effect on the result.
Matrix<float> umap(const Context& context, const Graph& graph, const Matrix<float>& start,
                   const UmapOptions& options = {});

}  // namespace evenhand::topics
