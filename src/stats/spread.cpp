#include "stats/spread.hpp"

#include <cmath>
#include <numeric>

#include "stats/interval.hpp"

namespace evenhand {
namespace {

std::optional<double> cv_of(const std::vector<CaseValues>& cases) {
  std::vector<Total> totals(cases.empty() ? 0 : cases.front().size());
  for (const CaseValues& values : cases) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (values[i]) totals[i] += {*values[i], 1};
    }
  }
  std::vector<double> rates;
  for (const Total& total : totals) {
    if (total.count > 0) rates.push_back(total.ratio());
  }
  return coefficient_of_variation(rates);
}

// Gaps stay where they are, so that each identity keeps its number of cases.
void permute(CaseValues& values, Random& random) {
  std::vector<double> present;
  for (const auto& value : values) {
    if (value) present.push_back(*value);
  }
  random.shuffle(present);
  for (auto& value : values) {
    if (!value) continue;
    value = present.back();
    present.pop_back();
  }
}

}  // namespace

std::optional<double> coefficient_of_variation(std::span<const double> rates) {
  const auto count = static_cast<double>(rates.size());
  const double mean = std::accumulate(rates.begin(), rates.end(), 0.0) / count;
  if (rates.size() < 2 || mean <= 0) return std::nullopt;
  double squares = 0;
  for (const double rate : rates) squares += (rate - mean) * (rate - mean);
  const double cv = std::sqrt(squares / count) / mean;
  // Equal rates must give exactly 0, whatever the rounding of their mean.
  return cv < 1e-12 ? 0 : cv;
}

Spread spread_over_identities(std::vector<CaseValues> cases, Random random, int permutations) {
  Spread spread{.cv = cv_of(cases)};
  if (!spread.cv) return spread;
  double as_large = 1;
  int done = 0;
  // A p-value near the least that the permutations can give would not survive a correction for many tests.
  for (; done < permutations || (as_large <= 5 && done < 10 * permutations); ++done) {
    for (CaseValues& values : cases) permute(values, random);
    const double cv = cv_of(cases).value_or(0);
    if (done < permutations) spread.null_mean += cv / permutations;
    if (cv >= *spread.cv - 1e-12) as_large += 1;
  }
  spread.p_value = as_large / (done + 1);
  return spread;
}

}  // namespace evenhand
