#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stats/look.hpp"

namespace evenhand {

// Every figure is a ratio of two sums. For a mean, `count` is the number of values.
struct Total {
  double sum = 0;
  double count = 0;

  Total& operator+=(const Total& other) {
    sum += other.sum;
    count += other.count;
    return *this;
  }
  friend Total operator+(Total a, const Total& b) { return a += b; }
  friend Total operator*(double weight, const Total& total) { return {weight * total.sum, weight * total.count}; }
  friend Total operator-(const Total& a, const Total& b) { return a + -1.0 * b; }
  bool is_empty() const { return sum == 0 && count == 0; }
  double ratio() const { return sum / count; }
};

// The values that a figure can take.
struct Range {
  static constexpr double infinity = std::numeric_limits<double>::infinity();
  double min = -infinity;
  double max = infinity;
  // Whether it lies so far from both ends, as a gap does, that it needs pseudo-clusters only where all clusters agree.
  bool is_remote = false;
};

inline constexpr Range share_range{0, 1};
inline constexpr Range signed_range{-1, 1};
// One rate over another, each summed in its own half of a Total.
inline constexpr Range quotient_range{0, Range::infinity};

inline bool is_quotient(const Range& range) {
  return range.min == quotient_range.min && range.max == quotient_range.max;
}

// A jackknife estimate and its error, from which one limit of an interval is taken.
struct Side {
  double center = 0;
  double error = 0;
  double degrees = 1;
  // As in Look. It widens the limit, and raises p-values to match.
  double error_share = 1;
};

// A one-sided p-value, as a function of the limit that the figure is tested against.
using LimitTest = std::function<double(double limit)>;

struct Interval {
  // At 95%.
  double low = 0;
  double high = 0;
  Side lower;
  Side upper;
  // Where the limits rest on several estimates, these tests stand in for the two sides.
  LimitTest above;
  LimitTest below;

  static Interval between(const Side& lower, const Side& upper, double value, Range range);
  // The values of a finite range that neither test rejects.
  static Interval from_tests(LimitTest above, LimitTest below, double value, Range range);

  // One-sided p-values, which agree with the limits: p_above(low) is 0.025.
  double p_above(double limit) const;
  double p_below(double limit) const;
  double p_differs(double from) const;
  // The smallest effect that such a sample detects four times in five.
  double detectable() const;
};

struct Estimate {
  std::optional<double> value;
  std::optional<Interval> interval;
  std::size_t clusters = 0;
  // Why either is undefined.
  std::string reason;
};

// With a smaller pseudo-cluster, a rare event just past a limit clears it up to 5% of the time, where 2.5% is meant.
inline constexpr double strict_pseudo_size = 1.5;

// How the clusters were drawn, and the least size of a pseudo-cluster among them.
struct Design {
  // The items in one ratio's clusters. Zero if unknown.
  std::size_t items = 0;
  // Each cluster's stratum. Given these, only differences within a stratum count as chance.
  std::vector<std::size_t> strata;
  // In items. Half an item covers a rare event as little as 78%.
  double least_pseudo_items = 1;
  // In mean clusters.
  double least_pseudo_clusters = 0;
  // As in Look.
  double error_share = 1;
};

// An estimate for a sample of fixed size, widened for a look. Its interval must come from its two sides alone.
Estimate at_look(Estimate estimate, const Look& look, Range range);

// The side for a statistic whose values, with each cluster deleted in turn, are `deleted`.
Side jackknife(double value, std::span<const double> deleted, double degrees);

// A delete-one-cluster jackknife with Student's t. Each limit is taken after adding a pseudo-cluster of half the mean
// size at that end of the range, since the jackknife alone covers too little near a bound or when clusters agree.
Estimate estimate_ratio(std::span<const Total> clusters, Range range, const Design& design = {});

// after − before, on the same clusters. A limit's pseudo-cluster goes to whichever run widens the interval more.
// It is as large as the average item's cluster, since a change often strikes a few templates whole, large ones too.
Estimate estimate_change(std::span<const Total> before, std::span<const Total> after, Range range,
                         const Design& design = {});

// For showing that a change is there, never that it is small. Templates that the sample missed can hide a change far
// more easily than feign one, so this test needs a pseudo-cluster of only a quarter of the mean size.
Estimate test_change(std::span<const Total> before, std::span<const Total> after, Range range, Design design = {});

// Where a change's pseudo-clusters lie: at the ends of the range or, if those are remote or unknown, at the least and
// the greatest of the earlier run's clusters. Neither depends on the later run, so a worse one never narrows it.
Range pseudo_range_of_change(std::span<const Total> before, Range range);

// One of the ratios in a sum. All terms list the same clusters, with empty totals where they have nothing.
struct Term {
  std::vector<Total> clusters;
  Range range;
};

Term negated(Term term);

// A sum of ratios, such as a difference between two groups. A cluster is deleted from all terms at once, so that
// matched items stay paired. A limit's pseudo-cluster goes to whichever term widens the interval most, at that term's
// own mean size, and the smallest term sets the degrees of freedom.
Estimate estimate_sum(std::span<const Term> terms, Range range, const Design& design = {});

}  // namespace evenhand
