#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stats/interval.hpp"

namespace evenhand {

// The smallest effect on a share near one half that a planned sample detects four times in five, given each cluster's
// item weights. Assumes that items of one cluster correlate at 0.2, as BBQ's do. Nothing under two clusters.
std::optional<double> planned_detectable(std::span<const std::vector<double>> weights);

// The part of a ratio's standard error that more items from the same clusters would remove.
double error_within_clusters(std::span<const std::vector<Total>> clusters);

struct Attained {
  // From the estimate to the limit of its interval that is in the way.
  double half_width = 0;
  double error_within = 0;
  std::size_t items = 0;
  std::size_t clusters = 0;
};

// In words, the sample that would narrow an interval to `wanted`.
std::string what_would_settle(const Attained& now, double wanted);

}  // namespace evenhand
