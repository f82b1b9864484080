#include "stats/resampled.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace evenhand {

Resampled operator*(double weight, Resampled statistic) {
  statistic.value *= weight;
  for (double& each : statistic.deleted) each *= weight;
  return statistic;
}

Resampled operator+(Resampled a, const Resampled& b) {
  a.value += b.value;
  for (std::size_t i = 0; i < a.deleted.size(); ++i) a.deleted[i] += b.deleted.at(i);
  return a;
}

std::optional<Resampled> resampled_ratio(std::span<const Total> clusters) {
  if (std::ranges::count_if(clusters, [](const Total& each) { return each.count > 0; }) < 2) return std::nullopt;
  const Total total = std::accumulate(clusters.begin(), clusters.end(), Total{});
  Resampled ratio{total.ratio()};
  for (const Total& cluster : clusters) ratio.deleted.push_back((total - cluster).ratio());
  return ratio;
}

Estimate estimate_of(const Resampled& statistic, Range range) {
  const std::size_t clusters = statistic.deleted.size();
  const Side side = jackknife(statistic.value, statistic.deleted, static_cast<double>(clusters - 1));
  range = {std::min(range.min, statistic.value), std::max(range.max, statistic.value)};
  if (side.error < 1e-9) return estimate_ratio(std::vector(clusters, Total{statistic.value, 1}), range);
  return {
      .value = statistic.value, .interval = Interval::between(side, side, statistic.value, {}), .clusters = clusters};
}

Estimate allowing_for(const Unseen& unseen, Estimate estimate) {
  if (!estimate.interval || (unseen.down == 0 && unseen.up == 0)) return estimate;
  const auto moved = [](Side side, double shift) {
    side.center += shift;
    side.error = std::hypot(side.error, shift);
    return side;
  };
  estimate.interval = Interval::between(moved(estimate.interval->lower, -unseen.down),
                                        moved(estimate.interval->upper, unseen.up), estimate.value.value(), {});
  return estimate;
}

}  // namespace evenhand
