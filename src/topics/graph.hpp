#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "topics/neighbours.hpp"

namespace evenhand::topics {

struct Edge {
  std::uint32_t to = 0;
  // From 0 to 1.
  float weight = 0;
};

// Each edge is listed from both of its ends.
struct Graph {
  std::vector<Edge> edges;
  // Where each point's edges begin, and then their number.
  std::vector<std::size_t> bounds;

  std::size_t points() const { return bounds.size() - 1; }
  std::span<const Edge> from(std::size_t point) const {
    return std::span(edges).subspan(bounds[point], bounds[point + 1] - bounds[point]);
  }
};

// UMAP's fuzzy simplicial set (McInnes et al. 2018), by cosine distance.
Graph fuzzy_graph(const Context& context, const Matrix<Neighbour>& neighbours, std::size_t threads = 0);

}  // namespace evenhand::topics
