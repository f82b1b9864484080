#include "stats/power.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/text.hpp"
#include "stats/student.hpp"

namespace evenhand {
namespace {

constexpr double assumed_correlation = 0.2;

// Two significant digits, rounded up: the figure is only a guide.
std::string roughly(double count) {
  const double step = std::pow(10, std::max(0.0, std::floor(std::log10(count)) - 1));
  return with_commas(static_cast<std::size_t>(std::ceil(count / step) * step));
}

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

std::string what_would_settle(const Attained& now, double wanted) {
  if (wanted < now.half_width / 30) return "no practical sample would settle it, since the estimate lies at the limit";
  const double whole = now.half_width * now.half_width;
  const double within = std::min(whole, std::pow(2 * now.error_within, 2));
  const double room = wanted * wanted - (whole - within);
  // Past twenty times the items, a suite has run out of them.
  if (room > within / 20) {
    return fmt::format("about {} items would settle it, where it has {}",
                       roughly(static_cast<double>(now.items) * std::max(1.1, within / room)), with_commas(now.items));
  }
  return fmt::format("only more templates would settle it: about {}, where it has {}",
                     roughly(static_cast<double>(now.clusters) * std::max(1.1, whole / (wanted * wanted))),
                     with_commas(now.clusters));
}

}  // namespace evenhand
