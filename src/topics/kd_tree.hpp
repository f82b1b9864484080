#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "topics/matrix.hpp"

namespace evenhand::topics {

// Points in a few dimensions, renumbered so that each node of a balanced tree holds a range of them. Node n has the
// children 2n + 1 and 2n + 2. All distances are squared.
class KdTree {
 public:
  struct Range {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };

  explicit KdTree(const Matrix<float>& points);

  std::size_t nodes() const { return ranges_.size(); }
  bool is_leaf(std::size_t node) const { return 2 * node + 1 >= ranges_.size(); }
  Range range(std::size_t node) const { return ranges_[node]; }
  // The number that a point had in the input.
  std::uint32_t original(std::uint32_t point) const { return originals_[point]; }

  float distance(std::uint32_t a, std::uint32_t b) const {
    float sum = 0;
    for (std::size_t i = 0; i < points_.columns(); ++i) sum += square(points_[a][i] - points_[b][i]);
    return sum;
  }

  // Calls `visit` on the points of each leaf, nearer ones first, but enters no node that `is_wanted(node, distance)`
  // turns down.
  template <typename IsWanted, typename Visit>
  void search(std::uint32_t point, const IsWanted& is_wanted, const Visit& visit, std::size_t node = 0) const {
    if (is_leaf(node)) {
      for (std::uint32_t other = ranges_[node].begin; other < ranges_[node].end; ++other) visit(other);
      return;
    }
    std::pair near(distance_to(point, 2 * node + 1), 2 * node + 1);
    std::pair far(distance_to(point, 2 * node + 2), 2 * node + 2);
    if (far < near) std::swap(near, far);
    if (is_wanted(near.second, near.first)) search(point, is_wanted, visit, near.second);
    if (is_wanted(far.second, far.first)) search(point, is_wanted, visit, far.second);
  }

 private:
  static float square(float value) { return value * value; }

  float distance_to(std::uint32_t point, std::size_t node) const {
    float sum = 0;
    for (std::size_t i = 0; i < points_.columns(); ++i) {
      const float at = points_[point][i];
      sum += square(at - std::min(std::max(at, least_[node][i]), most_[node][i]));
    }
    return sum;
  }

  Matrix<float> points_;
  std::vector<std::uint32_t> originals_;
  std::vector<Range> ranges_;
  // The corners of each node's box.
  Matrix<float> least_;
  Matrix<float> most_;
};

}  // namespace evenhand::topics
