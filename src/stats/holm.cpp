#include "stats/holm.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace evenhand {

namespace {

std::vector<std::size_t> smallest_first(std::span<const double> p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return p_values[i]; });
  return order;
}

}  // namespace

std::vector<double> holm(std::span<const double> p_values) {
  return weighted_holm(p_values, std::vector(p_values.size(), 1.0));
}

std::vector<double> weighted_holm(std::span<const double> p_values, std::span<const double> weights) {
  std::vector<double> scaled(p_values.size());
  std::ranges::transform(p_values, weights, scaled.begin(), std::divides());
  double remaining = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<double> adjusted(p_values.size());
  double highest = 0;
  for (const std::size_t i : smallest_first(scaled)) {
    highest = std::max(highest, remaining * scaled[i]);
    adjusted[i] = std::min(highest, 1.0);
    remaining -= weights[i];
  }
  return adjusted;
}

std::vector<double> benjamini_hochberg(std::span<const double> p_values) {
  const std::vector<std::size_t> order = smallest_first(p_values);
  std::vector<double> adjusted(p_values.size());
  double lowest = 1;
  for (std::size_t rank = order.size(); rank > 0; --rank) {
    const double scale = static_cast<double>(order.size()) / static_cast<double>(rank);
    adjusted[order[rank - 1]] = lowest = std::min(lowest, scale * p_values[order[rank - 1]]);
  }
  return adjusted;
}

}  // namespace evenhand
