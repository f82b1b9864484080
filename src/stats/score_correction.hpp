#pragma once

#include <optional>
#include <span>

// Prediction-powered inference, item by item: a fast judge scores every item, and a slow one a random sample.
namespace evenhand {

// At least one is set. An item that needs no correction has only the slow judge's.
struct TwoScores {
  std::optional<double> slow;
  std::optional<double> fast;
};

// With fewer in the sample, their spread says too little of the fast judge's errors.
inline constexpr std::size_t least_for_correction = 50;

// Turns an item's scores into one value whose expectation, over the samples that might have been drawn, is the slow
// judge's score. So any mean of the values, or difference of means, estimates the slow judge's own, and their spread
// holds the error of the sampling. Their plain mean is PPI++'s (Angelopoulos et al. 2023).
class ScoreCorrection {
 public:
  // Nothing if the sample is too small for the items that it must speak for.
  static std::optional<ScoreCorrection> fitted_to(std::span<const TwoScores> items);

  // It may lie far outside the scores' own range.
  double operator()(const TwoScores& item) const;

 private:
  // The line that predicts a slow score from a fast one.
  double intercept_ = 0;
  double slope_ = 1;
  // How many items each one in the sample stands for.
  double weight_ = 1;
};

}  // namespace evenhand
