#include "stats/padded_ratio.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "stats/student.hpp"

namespace evenhand {
namespace {

struct Stratum {
  double count = 0;
  double sum = 0;
  double squares = 0;

  void add(const Stratum& other) {
    count += other.count;
    sum += other.sum;
    squares += other.squares;
  }
  // A lone cluster is set against the whole statistic.
  double variance() const {
    return count < 2 ? squares : std::max(0.0, squares - sum * sum / count) * count / (count - 1);
  }
};

}  // namespace

PaddedRatio::PaddedRatio(std::vector<Total> all, Range range, double pseudo_size, const Design& design)
    : clusters(std::move(all)),
      total(std::accumulate(clusters.begin(), clusters.end(), Total{})),
      is_quotient(evenhand::is_quotient(range)) {
  const auto held = std::ranges::count_if(clusters, [](const Total& cluster) { return !cluster.is_empty(); });
  double share = std::max(pseudo_size, design.least_pseudo_clusters) / std::max(1.0, static_cast<double>(held));
  if (design.items > 0) share = std::max(share, design.least_pseudo_items / static_cast<double>(design.items));
  const double size = share * total.count;
  if (std::isfinite(range.min)) at_min = {size * range.min, size};
  if (std::isfinite(range.max)) at_max = {size * range.max, size};
  // A quotient is largest where only its upper rate has any cases.
  if (is_quotient) at_max = {size, 0};
}

bool PaddedRatio::survives_deletion() const {
  // Subtracting a cluster from a total that it alone made up leaves only rounding.
  const auto leaves_some = [&](const Total& cluster) { return total.count - cluster.count > 1e-9 * total.count; };
  return total.count > 0 && std::ranges::all_of(clusters, leaves_some);
}

double PaddedRatio::degrees(const Total& pseudo) const {
  const auto size_of = [&](const Total& each) {
    return is_quotient ? std::max(std::abs(each.sum), each.count) : each.count;
  };
  double size = size_of(pseudo);
  double squares = size * size;
  for (const Total& cluster : clusters) {
    size += size_of(cluster);
    squares += size_of(cluster) * size_of(cluster);
  }
  return std::max(1.0, size * size / squares - 1);
}

Resampled PaddedRatio::with(const Total& pseudo) const {
  const Total padded = total + pseudo;
  Resampled statistic{padded.ratio()};
  statistic.deleted.reserve(clusters.size() + 1);
  for (const Total& cluster : clusters)
    statistic.deleted.push_back((padded.sum - cluster.sum) / (padded.count - cluster.count));
  statistic.deleted.push_back(value());
  return statistic;
}

Side side_of(const Resampled& statistic, double degrees, const Design& design) {
  if (design.strata.empty()) {
    Side side = jackknife(statistic.value, statistic.deleted, degrees);
    side.error_share = design.error_share;
    return side;
  }
  std::map<std::size_t, Stratum> strata;
  double variance = 0;
  for (std::size_t i = 0; i < statistic.deleted.size(); ++i) {
    const double shift = statistic.deleted[i] - statistic.value;
    if (i < design.strata.size()) {
      strata[design.strata[i]].add({1, shift, shift * shift});
    } else {
      variance += shift * shift;
    }
  }
  Stratum pooled;
  double means = 0;
  for (const auto& [name, stratum] : strata) {
    if (stratum.count < 2) {
      pooled.add(stratum);
    } else {
      variance += stratum.variance();
      means += 1;
    }
  }
  variance += pooled.variance();
  if (pooled.count > 1) means += 1;
  // Each stratum's mean costs a degree of freedom.
  const auto count = static_cast<double>(design.strata.size());
  return {.center = statistic.value,
          .error = std::sqrt(variance),
          .degrees = std::max(1.0, (degrees + 1) * (count - means) / count),
          .error_share = design.error_share};
}

double reach(const Side& side) { return t_quantile(1 - 0.025 * side.error_share, side.degrees) * side.error; }

double p_beyond(double distance, const Side& side) {
  if (side.error == 0) return distance > 0 ? 0 : 1;
  return std::min(1.0, t_upper_tail(distance / side.error, side.degrees) / side.error_share);
}

}  // namespace evenhand
