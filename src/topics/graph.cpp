#include "topics/graph.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "topics/parallel.hpp"

namespace evenhand::topics {
namespace {

// The nearest neighbour gets 1, and the others fall off at the scale that makes them all add up to log2(k), where k
// counts the point itself.
void weigh(std::span<const Neighbour> row, std::span<float> weights) {
  const auto k = static_cast<float>(row.size() + 1);
  const float nearest = cosine_distance(row.front().distance);
  const auto total_at = [&](float scale) {
    for (std::size_t i = 0; i < row.size(); ++i)
      weights[i] = std::exp((nearest - cosine_distance(row[i].distance)) / scale);
    return std::accumulate(weights.begin(), weights.end(), 0.0F);
  };
  float mean = 0;
  for (const Neighbour& each : row) mean += cosine_distance(each.distance) / k;
  float low = std::max(mean / 1000, 1e-12F);
  float high = std::max(mean * 16 * k, low);
  for (int step = 0; step < 16; ++step) {
    const float middle = std::sqrt(low * high);
    (total_at(middle) > std::log2(k) ? high : low) = middle;
  }
  total_at(high);
}

}  // namespace

Graph fuzzy_graph(const Context& context, const Matrix<Neighbour>& neighbours, std::size_t threads) {
  const std::size_t points = neighbours.rows();
  const std::size_t count = neighbours.columns();
  Matrix<float> weights(points, count);
  in_blocks(context, points, 1024, threads, [&](std::size_t begin, std::size_t end) {
    for (std::size_t point = begin; point < end; ++point) weigh(neighbours[point], weights[point]);
  });

  const auto each_edge = [&](const auto& visit) {
    for (std::uint32_t point = 0; point < points; ++point) {
      for (std::size_t i = 0; i < count; ++i) {
        const std::uint32_t other = neighbours[point][i].point;
        const float weight = weights[point][i];
        const auto back = std::ranges::find(neighbours[other], point, &Neighbour::point) - neighbours[other].begin();
        if (static_cast<std::size_t>(back) == count) {
          visit(point, {other, weight});
          visit(other, {point, weight});
        } else {
          visit(point, {other, weight + weights[other][back] - weight * weights[other][back]});
        }
      }
    }
  };
  Graph graph{.bounds = std::vector<std::size_t>(points + 1)};
  each_edge([&](std::uint32_t point, Edge /*edge*/) { ++graph.bounds[point + 1]; });
  std::partial_sum(graph.bounds.begin(), graph.bounds.end(), graph.bounds.begin());
  graph.edges.resize(graph.bounds.back());
  std::vector<std::size_t> next = graph.bounds;
  each_edge([&](std::uint32_t point, Edge edge) { graph.edges[next[point]++] = edge; });
  return graph;
}

}  // namespace evenhand::topics
