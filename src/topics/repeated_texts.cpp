#include "topics/repeated_texts.hpp"

#include <algorithm>
#include <map>

#include "topics/disjoint_sets.hpp"
#include "topics/hdbscan.hpp"

namespace evenhand::topics {
namespace {

std::int32_t quantile_of(std::vector<std::int32_t> values, double share) {
  if (values.empty()) return 0;
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

// The texts that lie together outside a topic.
struct StrayTexts {
  std::size_t count = 0;
  bool has_repeat = false;
  int label = no_topic;
};

}  // namespace

std::int32_t unrelated_distance(const Directions& points) {
  constexpr std::size_t sample = 128;
  const std::size_t step = points.rows() / sample + 1;
  std::vector<std::int32_t> distances;
  for (std::size_t a = 0; a < points.rows(); a += step) {
    for (std::size_t b = 0; b < a; b += step) distances.push_back(squared_distance(points[a], points[b]));
  }
  return quantile_of(std::move(distances), 0.75);
}

void separate_repeated_texts(std::vector<int>& labels, const Matrix<Neighbour>& neighbours,
                             const RepeatedTexts& texts) {
  if (neighbours.rows() == 0 || neighbours.columns() == 0) return;
  // The distance within which a point finds enough others for a topic.
  const std::size_t last = std::min(texts.min_size - 1, neighbours.columns()) - 1;
  const auto reach = [&](std::uint32_t point) { return neighbours[point][last].distance; };
  int label_count = std::ranges::max(labels) + 1;
  std::vector<std::vector<std::int32_t>> reaches(label_count);
  for (std::uint32_t point = 0; point < labels.size(); ++point) {
    if (labels[point] != no_topic) reaches[labels[point]].push_back(reach(point));
  }
  std::vector<std::int32_t> usual;
  usual.reserve(reaches.size());
  for (auto& each : reaches) usual.push_back(quantile_of(std::move(each), 0.5));
  const auto is_stray = [&](std::uint32_t point) {
    if (labels[point] == no_topic) return false;
    const std::int32_t within = usual[labels[point]];
    return reach(point) > within && reach(point) - within > texts.unrelated_distance - reach(point);
  };

  DisjointSets sets(labels.size());
  std::vector<std::uint32_t> strays;
  for (std::uint32_t point = 0; point < labels.size(); ++point) {
    if (!is_stray(point)) continue;
    strays.push_back(point);
    for (const Neighbour& other : neighbours[point]) {
      if (is_stray(other.point) && other.distance <= reach(point) / 2)
        sets.put_under(sets.root_of(other.point), sets.root_of(point));
    }
  }
  std::map<std::uint32_t, StrayTexts> groups;
  for (const std::uint32_t point : strays) {
    StrayTexts& group = groups[sets.root_of(point)];
    group.count += texts.counts[point];
    group.has_repeat = group.has_repeat || texts.counts[point] > 1;
  }
  for (auto& [root, group] : groups) {
    if (group.has_repeat && group.count >= texts.min_size) group.label = label_count++;
  }
  for (const std::uint32_t point : strays) {
    const StrayTexts& group = groups.at(sets.root_of(point));
    if (group.has_repeat) labels[point] = group.label;
  }
}

}  // namespace evenhand::topics
