#include "stats/score_correction.hpp"

#include <algorithm>

#include "stats/interval.hpp"

namespace evenhand {

std::optional<ScoreCorrection> ScoreCorrection::fitted_to(std::span<const TwoScores> items) {
  Total slow;
  Total fast;
  double all = 0;
  for (const TwoScores& item : items) {
    if (item.fast) all += 1;
    if (!item.fast || !item.slow) continue;
    slow += {*item.slow, 1};
    fast += {*item.fast, 1};
  }
  if (slow.count == all) return ScoreCorrection();
  if (slow.count < least_for_correction) return std::nullopt;

  double covariance = 0;
  double variance = 0;
  for (const TwoScores& item : items) {
    if (!item.fast || !item.slow) continue;
    covariance += (*item.slow - slow.ratio()) * (*item.fast - fast.ratio());
    variance += (*item.fast - fast.ratio()) * (*item.fast - fast.ratio());
  }
  ScoreCorrection correction;
  // A sample that holds few of a rare score could give any slope, so it is kept within PPI++'s bounds.
  correction.slope_ = variance < 1e-12 ? 0 : std::clamp(covariance / variance, 0.0, 1.0);
  correction.intercept_ = slow.ratio() - correction.slope_ * fast.ratio();
  correction.weight_ = all / slow.count;
  return correction;
}

double ScoreCorrection::operator()(const TwoScores& item) const {
  if (!item.fast) return item.slow.value();
  const double predicted = intercept_ + slope_ * *item.fast;
  return item.slow ? predicted + weight_ * (*item.slow - predicted) : predicted;
}

}  // namespace evenhand
