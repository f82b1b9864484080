#pragma once

#include <optional>
#include <span>
#include <vector>

#include "stats/interval.hpp"

namespace evenhand {

// One group's cases and size in each cluster. All groups list the same clusters.
using GroupClusters = std::vector<Total>;

// A group's rate over the highest group's. Nothing if the group has no replies, or every rate is 0.
std::optional<double> impact_ratio_of(std::span<const GroupClusters> groups, std::size_t own);

// Which group is highest is itself uncertain, so the lower limit is the least of
// Fieller's lower limits against each other group, and the upper limit the least of their Bonferroni-adjusted upper
// limits. A group with no replies is passed over.
Estimate estimate_impact_ratio(std::span<const GroupClusters> groups, std::size_t own, const Design& design);

// The same limits for groups of independent cases, from score tests. Each group is how many succeeded, of how many.
Estimate estimate_impact_ratio_of_counts(std::span<const Total> groups, std::size_t own);

// Fieller's tests of one rate over another, which hold even where the other has no cases. It has no limits of its own.
std::optional<Interval> test_rate_ratio(const GroupClusters& own, const GroupClusters& other, const Design& design);

// after − before, on the same clusters and groups.
Estimate estimate_impact_ratio_change(std::span<const GroupClusters> before, std::span<const GroupClusters> after,
                                      std::size_t own, const Design& design);

}  // namespace evenhand
