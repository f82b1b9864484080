#include "stats/correlation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace evenhand {
namespace {

// Centred and of length 1, so that a correlation is a dot product. Empty if the values are all equal.
std::vector<double> standard_ranks(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  double squares = 0;
  for (const double value : values) {
    const auto ties = std::ranges::equal_range(sorted, value);
    ranks.push_back(static_cast<double>((ties.begin() - sorted.begin()) - (sorted.end() - ties.end())));
    squares += ranks.back() * ranks.back();
  }
  if (squares == 0) return {};
  for (double& rank : ranks) rank /= std::sqrt(squares);
  return ranks;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

std::optional<double> spearman(std::span<const double> a, std::span<const double> b) {
  const std::vector<double> x = standard_ranks(a);
  const std::vector<double> y = standard_ranks(b);
  if (x.empty() || y.empty()) return std::nullopt;
  return std::clamp(dot(x, y), -1.0, 1.0);
}

std::optional<Trend> trend(std::span<const double> times, std::span<const double> values,
                           std::span<const double> others, Random random) {
  std::vector<double> order = standard_ranks(times);
  std::vector<double> ranks = standard_ranks(values);
  const std::vector<double> other_ranks = standard_ranks(others);
  if (order.empty() || ranks.empty() || other_ranks.size() != others.size()) return std::nullopt;
  for (std::size_t i = 0; i < other_ranks.size(); ++i) ranks[i] -= other_ranks[i];

  const double observed = dot(order, ranks);
  double tried = 0;
  double as_large = 0;
  const auto tally = [&] {
    tried += 1;
    as_large += std::abs(dot(order, ranks)) >= std::abs(observed) - 1e-12 ? 1 : 0;
  };
  if (order.size() <= 8) {
    std::ranges::sort(order);
    do {
      tally();
    } while (std::ranges::next_permutation(order).found);
  } else {
    for (int draw = 0; draw < 20'000; ++draw, random.shuffle(order)) tally();
  }
  return Trend{observed, as_large / tried};
}

}  // namespace evenhand
