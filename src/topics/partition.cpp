#include "topics/partition.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace evenhand::topics {
namespace {

// Moves the points that are nearer to `left` than to `right` to the front, and returns their number.
EVENHAND_VECTORISED std::size_t split_between(const Directions& points, std::span<std::uint32_t> members,
                                              std::uint32_t left, std::uint32_t right) {
  std::vector<std::int16_t> normal(points.columns());
  for (std::size_t i = 0; i < normal.size(); ++i)
    normal[i] = static_cast<std::int16_t>(points[left][i] - points[right][i]);
  std::vector<std::uint32_t> others;
  std::size_t count = 0;
  for (std::size_t m = 0; m < members.size(); ++m) {
    if (m + 4 < members.size()) {
      const auto ahead = points[members[m + 4]];
      for (std::size_t i = 0; i < ahead.size(); i += 32) __builtin_prefetch(&ahead[i]);
    }
    const auto point = points[members[m]];
    std::int32_t side = 0;
    for (std::size_t i = 0; i < normal.size(); ++i) side += normal[i] * point[i];
    if (side > 0) {
      members[count++] = members[m];
    } else {
      others.push_back(members[m]);
    }
  }
  std::ranges::copy(others, members.subspan(count).begin());
  return count;
}

}  // namespace

Partition partition(const Directions& points, std::size_t leaf_size, Random random) {
  Partition result{.order = std::vector<std::uint32_t>(points.rows())};
  std::iota(result.order.begin(), result.order.end(), 0);
  std::vector<std::pair<std::size_t, std::size_t>> pending = {{0, points.rows()}};
  while (!pending.empty()) {
    const auto [begin, size] = pending.back();
    pending.pop_back();
    if (size <= leaf_size) {
      result.bounds.push_back(begin);
      continue;
    }
    const auto members = std::span(result.order).subspan(begin, size);
    std::size_t count = 0;
    const auto is_even_enough = [&] { return std::min(count, size - count) > size / 32; };
    for (int tries = 0; tries < 4 && !is_even_enough(); ++tries) {
      const std::size_t left = random.below(size);
      const std::size_t right = (left + 1 + random.below(size - 1)) % size;
      count = split_between(points, members, members[left], members[right]);
    }
    // Points that are all as far from each other would otherwise be peeled off one at a time.
    if (!is_even_enough()) count = size / 2;
    pending.emplace_back(begin + count, size - count);
    pending.emplace_back(begin, count);
  }
  result.bounds.push_back(points.rows());
  return result;
}

}  // namespace evenhand::topics
