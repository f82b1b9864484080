#include "topics/topics.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "base/random.hpp"
#include "topics/graph.hpp"
#include "topics/spanning_tree.hpp"

namespace evenhand::topics {
namespace {

const Context plain_context{ContextOptions{}};

// Point i lies near centre i % centres.
Directions blobs(std::size_t points, std::size_t centres, std::size_t dimensions, std::uint64_t seed) {
  Random random(seed);
  Directions directions(points, dimensions);
  std::vector<float> embedding(dimensions);
  for (std::size_t point = 0; point < points; ++point) {
    Random centre(seed + point % centres, "centre");
    for (float& value : embedding) value = static_cast<float>(centre.uniform() - 0.5 + 0.4 * (random.uniform() - 0.5));
    set_direction(directions[point], embedding);
  }
  return directions;
}

TEST(Neighbours, AreNearlyAllTheTrueOnesForAnyNumberOfThreads) {
  const Directions points = blobs(6000, 30, 24, 1);
  const Matrix<Neighbour> found = nearest_neighbours(plain_context, points, {.threads = 1});
  EXPECT_TRUE(found == nearest_neighbours(plain_context, points, {.threads = 5}));
  double right = 0;
  double tried = 0;
  for (std::uint32_t point = 0; point < points.rows(); point += 61) {
    std::vector<Neighbour> all;
    for (std::uint32_t other = 0; other < points.rows(); ++other) {
      if (other != point) all.push_back({squared_distance(points[point], points[other]), other});
    }
    std::ranges::partial_sort(all, all.begin() + 14);
    for (const Neighbour& each : found[point]) right += each <= all[13] ? 1 : 0;
    tried += 14;
  }
  EXPECT_GT(right / tried, 0.97);
}

TEST(FuzzyGraph, IsSymmetricAndTiesEachPointFullyToItsNearest) {
  const Matrix<Neighbour> neighbours = nearest_neighbours(plain_context, blobs(300, 3, 8, 2));
  const Graph graph = fuzzy_graph(plain_context, neighbours);
  const auto weight = [&](std::uint32_t from, std::uint32_t to) {
    return std::ranges::find(graph.from(from), to, &Edge::to)->weight;
  };
  for (std::uint32_t point = 0; point < graph.points(); ++point) {
    EXPECT_NEAR(weight(point, neighbours[point][0].point), 1, 1e-6);
    for (const Edge& edge : graph.from(point)) EXPECT_NEAR(weight(edge.to, point), edge.weight, 1e-6);
  }
}

// By Prim's method, on every pair.
double length_of_shortest_tree(const Matrix<float>& points, std::size_t samples) {
  const std::size_t count = points.rows();
  std::vector<std::vector<double>> apart(count, std::vector<double>(count));
  std::vector<double> cores;
  for (std::size_t a = 0; a < count; ++a) {
    for (std::size_t b = 0; b < count; ++b)
      apart[a][b] = std::hypot(points[a][0] - points[b][0], points[a][1] - points[b][1]);
    std::vector<double> sorted = apart[a];
    std::ranges::sort(sorted);
    cores.push_back(sorted[samples]);
  }
  std::vector<double> costs(count, 1e30);
  std::vector<bool> is_in(count);
  double total = costs[0] = 0;
  for (std::size_t step = 0, next = 0; step < count; ++step) {
    const std::size_t added = next;
    is_in[added] = true;
    total += costs[added];
    for (std::size_t other = 0; other < count; ++other) {
      if (is_in[other]) continue;
      costs[other] = std::min(costs[other], std::max({apart[added][other], cores[added], cores[other]}));
      if (is_in[next] || costs[other] < costs[next]) next = other;
    }
  }
  return total;
}

TEST(ReachabilityTree, IsAsShortAsPrimsEvenWithManyTies) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    Matrix<float> points(12 + random.below(150), 2);
    for (std::size_t point = 0; point < points.rows(); ++point) {
      for (float& value : points[point]) value = static_cast<float>(random.below(seed % 2 == 0 ? 8 : 10'000));
    }
    const std::vector<Link> links = reachability_tree(plain_context, points, 5);
    ASSERT_EQ(links.size(), points.rows() - 1);
    double total = 0;
    for (const Link& link : links) total += link.length;
    EXPECT_NEAR(total, length_of_shortest_tree(points, 5), 1e-5 * total);
  }
}

TEST(Topics, AreThePlantedOnesInAnyRowOrderOnAnyNumberOfThreads) {
  constexpr std::size_t centres = 100;
  const Directions points = blobs(5000, centres, 32, 3);
  const TopicModel model = find_topics(plain_context, points, {}, {.threads = 1});
  std::set<std::pair<std::size_t, int>> pairings;
  for (std::size_t point = 0; point < points.rows(); ++point) pairings.emplace(point % centres, model.topics[point]);
  EXPECT_EQ(model.sizes.size(), centres);
  EXPECT_EQ(pairings.size(), centres);

  std::vector<std::size_t> order(points.rows());
  std::iota(order.begin(), order.end(), 0);
  Random(4).shuffle(order);
  const TopicModel again = find_topics(plain_context, points.rows_at(order), {}, {.threads = 7});
  EXPECT_TRUE(again.points == model.points.rows_at(order));
  for (std::size_t i = 0; i < order.size(); ++i) ASSERT_EQ(again.topics[i], model.topics[order[i]]);
}

TEST(Topics, CopeWithEverySmallCorpusAndWithEquidistantPoints) {
  for (std::size_t count = 0; count < 24; ++count) {
    Directions axes(count, 24);
    for (std::size_t point = 0; point < count; ++point) axes[point][point] = direction_length;
    for (const Directions& points : {axes, blobs(count, 2, 2, count)}) {
      const TopicModel model = find_topics(plain_context, points, {}, {.with_map = true});
      ASSERT_EQ(model.topics.size(), count);
      for (std::size_t point = 0; point < count; ++point)
        EXPECT_TRUE(std::isfinite(model.points[point][4] + model.map[point][1]));
      EXPECT_TRUE(count >= 20 || (model.sizes.empty() && !model.notes.empty()));
    }
  }
}

}  // namespace
}  // namespace evenhand::topics
