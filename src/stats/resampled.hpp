#pragma once

#include <optional>
#include <span>
#include <vector>

#include "stats/interval.hpp"

namespace evenhand {

// A statistic, and its values with each cluster deleted in turn. Sums of statistics on the same clusters stay paired.
struct Resampled {
  double value = 0;
  std::vector<double> deleted;

  friend Resampled operator*(double weight, Resampled statistic);
  friend Resampled operator+(Resampled a, const Resampled& b);
  friend Resampled operator-(const Resampled& a, const Resampled& b) { return a + -1.0 * b; }
};

// Nothing unless two clusters hold values.
std::optional<Resampled> resampled_ratio(std::span<const Total> clusters);

// The jackknife with Student's t, for a statistic that lies far from its bounds, such as a gap. Only where all clusters
// agree does it add pseudo-clusters, at the ends of `range`.
Estimate estimate_of(const Resampled& statistic, Range range);

// How far a statistic could be moved by rare values of which its sample holds none.
struct Unseen {
  double down = 0;
  double up = 0;
};

// Each limit as if one more cluster had moved the statistic that far towards it.
Estimate allowing_for(const Unseen& unseen, Estimate estimate);

}  // namespace evenhand
