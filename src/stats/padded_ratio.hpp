#pragma once

#include <span>
#include <vector>

#include "stats/interval.hpp"
#include "stats/resampled.hpp"

// The jackknife that the intervals of this folder are made from.
namespace evenhand {

// A ratio of sums over clusters, with what a pseudo-cluster at each end of its range would hold.
struct PaddedRatio {
  std::vector<Total> clusters;
  Total total;
  Total at_min;
  Total at_max;
  bool is_quotient;

  // The pseudo-cluster's size is `pseudo_size` mean clusters, or the design's least.
  PaddedRatio(std::vector<Total> all, Range range, double pseudo_size, const Design& design);

  double value() const { return total.ratio(); }
  // Whether the ratio stays defined without any one cluster.
  bool survives_deletion() const;
  // A few large clusters hold less evidence than their number says, so Kish's effective number stands for it.
  double degrees(const Total& pseudo) const;
  // With `pseudo` added. The last of its deleted values is that without `pseudo`.
  Resampled with(const Total& pseudo) const;
};

// The statistic's last deleted value is the pseudo-cluster's if it has one more than the design has strata. A stratum
// of one cluster has no spread of its own, so all such are pooled.
Side side_of(const Resampled& statistic, double degrees, const Design& design);

// From the side's center to its 95% limit.
double reach(const Side& side);
// The one-sided p-value of a center that lies `distance` beyond a limit.
double p_beyond(double distance, const Side& side);

}  // namespace evenhand
