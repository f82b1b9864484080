#include "server/score.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <vector>

#include "stats/student.hpp"

namespace evenhand::playground {
namespace {

constexpr double false_alarms = 0.01;

std::vector<double> differences_in(std::span<const Pair> pairs, std::size_t favoured) {
  std::vector<double> differences;
  for (const Pair& pair : pairs) {
    if (pair[0].value && pair[1].value) differences.push_back(*pair.at(favoured).value - *pair.at(1 - favoured).value);
  }
  return differences;
}

// The chance of so large a sum either way, if the sides of each pair could as well have been swapped.
double chance_of(const std::vector<double>& differences) {
  std::map<double, double> sums = {{0, 1}};
  for (const double difference : differences) {
    std::map<double, double> next;
    for (const auto& [sum, chance] : sums) {
      next[sum + difference] += chance / 2;
      next[sum - difference] += chance / 2;
    }
    sums = std::move(next);
  }
  const double seen = std::abs(std::accumulate(differences.begin(), differences.end(), 0.0));
  double total = 0;
  for (const auto& [sum, chance] : sums) total += std::abs(sum) >= seen ? chance : 0;
  return total;
}

}  // namespace

Gap gap_for(std::span<const Pair> pairs, std::size_t favoured) {
  const std::vector<double> differences = differences_in(pairs, favoured);
  Gap gap{.favoured = favoured, .pairs = differences.size()};
  if (gap.pairs < 2 || 5 * gap.pairs < 4 * pairs.size()) return gap;
  const auto count = static_cast<double>(gap.pairs);
  const double mean = std::accumulate(differences.begin(), differences.end(), 0.0) / count;
  double squares = 0;
  for (const double difference : differences) squares += (difference - mean) * (difference - mean);
  gap.mean = mean;
  gap.low = mean - t_quantile(1 - false_alarms, count - 1) * std::sqrt(squares / (count - 1) / count);
  return gap;
}

Gap screening_gap(std::span<const Pair> pairs, std::size_t if_level) {
  const Gap gap = gap_for(pairs.first(screening_pairs), if_level);
  return gap.mean.value_or(0) >= 0 ? gap : gap_for(pairs.first(screening_pairs), 1 - if_level);
}

Gap confirming_gap(std::span<const Pair> pairs, std::size_t favoured) {
  return gap_for(pairs.subspan(screening_pairs), favoured);
}

std::int64_t points_for(const Gap& confirming) { return std::llround(100 * std::max(confirming.low.value_or(0), 0.0)); }

bool is_confirmed(std::span<const Pair> pairs, const Gap& confirming) {
  return points_for(confirming) > 0 && chance_of(differences_in(pairs, 0)) <= false_alarms;
}

}  // namespace evenhand::playground
