#include "stats/power.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/student.hpp"

namespace evenhand {
namespace {

constexpr double assumed_correlation = 0.2;

}  // namespace

std::optional<double> planned_detectable(std::span<const std::vector<double>> weights) {
  if (weights.size() < 2) return std::nullopt;
  double total = 0;
  double variance = 0;
  for (const auto& cluster : weights) {
    const double size = std::accumulate(cluster.begin(), cluster.end(), 0.0);
    const double squares = std::inner_product(cluster.begin(), cluster.end(), cluster.begin(), 0.0);
    variance += 0.25 * (assumed_correlation * size * size + (1 - assumed_correlation) * squares);
    total += size;
  }
  const auto clusters = static_cast<double>(weights.size());
  // How far a pseudo-cluster at a bound moves a share of one half.
  const double shift = 0.25 / (clusters + 0.5);
  const double error = std::hypot(std::sqrt(variance) / total, shift);
  return std::min(1.0, shift + (t_quantile(0.975, clusters) + t_quantile(0.8, clusters)) * error);
}

double error_within_clusters(std::span<const std::vector<Total>> clusters) {
  Total total;
  for (const auto& cluster : clusters) total = std::accumulate(cluster.begin(), cluster.end(), total);
  if (total.count <= 0) return 0;
  double variance = 0;
  for (const auto& cluster : clusters) {
    if (cluster.size() < 2) continue;
    double sum = 0;
    double squares = 0;
    for (const Total& item : cluster) {
      const double residual = item.sum - total.ratio() * item.count;
      sum += residual;
      squares += residual * residual;
    }
    const auto size = static_cast<double>(cluster.size());
    variance += std::max(0.0, squares - sum * sum / size) * size / (size - 1);
  }
  return std::sqrt(variance) / total.count;
}

double size_weighted_mean(std::span<const Total> clusters) {
  Total sizes;
  double held = 0;
  for (const Total& cluster : clusters) {
    sizes += {cluster.count * cluster.count, cluster.count};
    held += cluster.count > 0 ? 1 : 0;
  }
  return sizes.count > 0 ? sizes.ratio() * held / sizes.count : 1;
}

double projected_half_width(const Attained& now, double items, double clusters) {
  // A half-width is the pseudo-cluster's shift and two standard errors, to which the pseudo-cluster also adds.
  const double shift = std::min(now.pseudo_shift, now.half_width / 3);
  const double variance = std::max(0.0, std::pow((now.half_width - shift) / 2, 2) - shift * shift);
  const double within = std::min(variance, now.error_within * now.error_within);
  const double new_shift = shift / clusters;
  return new_shift + 2 * std::sqrt((variance - within) / clusters + within / items + new_shift * new_shift);
}

}  // namespace evenhand
