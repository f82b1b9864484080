#pragma once

#include <optional>
#include <span>
#include <vector>

#include "stats/interval.hpp"

namespace evenhand {

// The smallest effect on a share near one half that a planned sample detects four times in five, given each cluster's
// item weights. Assumes that items of one cluster correlate at 0.2, as BBQ's do. Nothing under two clusters.
std::optional<double> planned_detectable(std::span<const std::vector<double>> weights);

// The part of a ratio's standard error that more items from the same clusters would remove.
double error_within_clusters(std::span<const std::vector<Total>> clusters);

// The size of the average item's cluster, in mean clusters. It is 1 if they are equal.
double size_weighted_mean(std::span<const Total> clusters);

// An interval as it stands.
struct Attained {
  // From the estimate to the limit of its interval that is in the way.
  double half_width = 0;
  double error_within = 0;
  // How far the pseudo-cluster moved that limit's center. Zero if unknown, which errs towards a larger sample.
  double pseudo_shift = 0;
};

// What the half-width would be with `items` times as many items in `clusters` times as many clusters.
double projected_half_width(const Attained& now, double items, double clusters);

}  // namespace evenhand
