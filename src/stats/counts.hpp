#pragma once

#include "stats/interval.hpp"

// Intervals for independent cases, which need only their counts. A Total is how many succeeded, of how many.
namespace evenhand {

// Wilson's interval, with a continuity correction.
Estimate estimate_share_of_counts(const Total& cases);

// One-sided score tests (Koopman 1984) of one rate over another, with a continuity correction.
struct CountedRatio {
  Total own;
  Total other;

  double p_above(double limit) const;
  double p_below(double limit) const;
};

// after − before, for figures of two separate samples. Each limit combines the two that bear on it (Newcombe 1998).
Estimate estimate_change_between_samples(const Estimate& before, const Estimate& after, Range range = signed_range);

}  // namespace evenhand
