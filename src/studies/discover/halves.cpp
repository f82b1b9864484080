#include "studies/discover/halves.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "base/random.hpp"

namespace evenhand::discover {
namespace {

// Multiples of the golden ratio spread neighbours as evenly as any sequence can.
std::vector<std::size_t> interleaved(const std::vector<std::size_t>& sorted) {
  std::map<double, std::size_t> places;
  for (std::size_t i = 0; i < sorted.size(); ++i)
    places.emplace(std::fmod(static_cast<double>(i) * std::numbers::phi, 1.0), sorted[i]);
  std::vector<std::size_t> order;
  order.reserve(sorted.size());
  for (const auto& [place, row] : places) order.push_back(row);
  return order;
}

}  // namespace

Halves split_rows(const RowLayout& layout, std::uint64_t seed) {
  std::map<std::size_t, std::vector<std::size_t>> members;
  for (std::size_t row = 0; row < layout.clusters.size(); ++row) members[layout.clusters[row]].push_back(row);
  std::vector<std::vector<std::size_t>> clusters;
  clusters.reserve(members.size());
  for (auto& [cluster, rows] : members) clusters.push_back(std::move(rows));
  Random random(seed, "discover halves");
  random.shuffle(clusters);
  std::ranges::stable_sort(
      clusters, [&](const auto& a, const auto& b) { return layout.slices[a.front()] < layout.slices[b.front()]; });
  Halves halves;
  bool is_race = false;
  for (std::size_t i = 0; i < clusters.size(); ++i) {
    is_race = i % 2 == 0 ? random.below(2) == 0 : !is_race;
    std::ranges::copy(clusters[i], std::back_inserter(is_race ? halves.race : halves.confirmation));
  }
  return {interleaved(halves.race), interleaved(halves.confirmation)};
}

bool is_in_slice(const RowLayout& layout, std::size_t row, std::optional<std::size_t> slice) {
  return !slice || std::ranges::find(layout.slices[row], *slice) != layout.slices[row].end();
}

}  // namespace evenhand::discover
