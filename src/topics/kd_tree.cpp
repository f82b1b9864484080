#include "topics/kd_tree.hpp"

#include <limits>
#include <numeric>

namespace evenhand::topics {

KdTree::KdTree(const Matrix<float>& points) : points_(points.rows(), points.columns()), originals_(points.rows()) {
  constexpr std::size_t leaf_size = 16;
  std::size_t leaves = 1;
  while (leaves * leaf_size < points.rows()) leaves *= 2;
  ranges_.resize(2 * leaves - 1);
  least_ = Matrix<float>(nodes(), points.columns(), std::numeric_limits<float>::max());
  most_ = Matrix<float>(nodes(), points.columns(), std::numeric_limits<float>::lowest());
  std::iota(originals_.begin(), originals_.end(), 0);
  ranges_[0].end = static_cast<std::uint32_t>(points.rows());

  for (std::size_t node = 0; node < nodes(); ++node) {
    const auto [begin, end] = ranges_[node];
    const auto members = std::span(originals_).subspan(begin, end - begin);
    for (const std::uint32_t member : members) {
      for (std::size_t i = 0; i < points.columns(); ++i) {
        least_[node][i] = std::min(least_[node][i], points[member][i]);
        most_[node][i] = std::max(most_[node][i], points[member][i]);
      }
    }
    if (is_leaf(node)) {
      // The standard leaves the order within each half open.
      std::ranges::sort(members);
      continue;
    }
    std::size_t widest = 0;
    for (std::size_t i = 1; i < points.columns(); ++i) {
      if (most_[node][i] - least_[node][i] > most_[node][widest] - least_[node][widest]) widest = i;
    }
    const std::uint32_t half = (end - begin) / 2;
    std::ranges::nth_element(members, members.begin() + half, {},
                             [&](std::uint32_t member) { return std::pair(points[member][widest], member); });
    ranges_[2 * node + 1] = {begin, begin + half};
    ranges_[2 * node + 2] = {begin + half, end};
  }
  for (std::size_t i = 0; i < points.rows(); ++i) std::ranges::copy(points[originals_[i]], points_[i].begin());
}

}  // namespace evenhand::topics
