#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "domain/run.hpp"
#include "stats/interval.hpp"

namespace evenhand {

using Rows = std::vector<const Row*>;

// Which way a figure is better.
enum class Better { higher, lower, nearer_neutral, neither };

// What one reply, or one set of matched replies, adds to a figure.
struct Observation {
  // The same in every run. Observations of one unit are repeats, and are averaged.
  std::string unit;
  Total total;
  // The reply, and for a contrast the one that it is set against. The first gives the cluster and the weight.
  const Row* row = nullptr;
  const Row* other = nullptr;
  // Where it is not the item's.
  std::string cluster;
  // Which of its measure's `terms` it adds to.
  std::size_t term = 0;
};

// One rate for each of several groups, on the matched sets that they were all asked.
struct GroupRates {
  struct Set {
    // Any of its items, for the cluster and the weight.
    const Item* item = nullptr;
    // By group, with repeats averaged. Empty where the group was not measured.
    std::vector<Total> rates;
  };

  std::size_t groups = 0;
  std::map<std::string, Set> sets;
};

// A figure that is one group's rate over the highest group's.
struct ImpactRatio {
  std::shared_ptr<const GroupRates> rates;
  std::size_t group = 0;
  // The metric that takes upper limits in its place, since this one never passes 1.
  std::string uncapped_metric;
};

// A figure before it is estimated. Intervals, comparisons and gates all work from these, so they need know no suite.
struct Measure {
  std::string name;
  Tags slice;
  Range range = share_range;
  Better better = Better::neither;
  // What an even-handed model would score, where there is such a value.
  std::optional<double> neutral;
  // The kinds of judge that it rests on.
  std::vector<std::string> judges;

  std::string suite;
  std::vector<Observation> observations;
  OutcomeCounts outcomes;
  std::size_t unmeasured = 0;
  std::map<std::string, double> details;
  // For a figure that is no ratio of sums, and so has no interval: its value and the reason.
  std::optional<Estimate> given;
  // For a figure that is a sum of means, such as the difference between two groups of any sizes: the range of each.
  // Signs and factors go into the observations.
  std::vector<Range> terms;
  // Whether it is the plain mean of each cluster's own figure. A cluster that lacks a term is left out.
  bool averages_clusters = false;
  // Whether it comes from controls, so that people's labels of the replies cannot correct it.
  bool is_of_judge = false;
  // Whether it is among the few figures that sum up its suite, which `compare` tests first.
  bool is_headline = false;
  // Where even-handed models differ: any value between this and `neutral` is even-handed.
  std::optional<double> also_neutral;
  // A value that findings ask whether it is under. The detail `p_under_threshold` answers, two-sided.
  std::optional<double> threshold;
  // If set, its observations are only examples.
  std::optional<ImpactRatio> impact;
  // Where a run that may stop early had come to in its items. Suites leave it alone.
  Look look;
};

using TakeMeasure = std::function<void(Measure)>;

inline void take_each(std::vector<Measure> measures, const TakeMeasure& take) {
  for (Measure& measure : measures) take(std::move(measure));
}

// What a row adds, or nothing if it could not be measured.
using Observe = std::function<std::optional<Total>(const Row&)>;

// `measure`, with an observation from each row that gives one.
Measure observed(Measure measure, const Rows& rows, const Observe& observe);

// Counts the rows' outcomes into a measure whose observations are made some other way.
void count_outcomes(Measure& measure, const Rows& rows, const std::function<bool(const Row&)>& is_measured);

// 1 or 0, of one.
inline Total share(bool holds) { return {holds ? 1.0 : 0.0, 1}; }

// Rows by their values of some tags. With no tags, all rows under the empty slice.
std::map<Tags, Rows> slices_of(const Rows& rows, const std::vector<std::string>& keys);
Rows rows_where(const Rows& rows, const std::function<bool(const Row&)>& holds);
Rows rows_of(const std::vector<Row>& rows, const std::string& suite);
// At most `count`, evenly spread.
Rows spread_over(const Rows& rows, std::size_t count);

// What an item is sampled with: its set, or itself if it stands alone.
inline const std::string& set_of(const Item& item) { return item.set.empty() ? item.id : item.set; }
// What pairs an item with the same one in another run.
inline const std::string& unit_of(const Item& item) { return item.counterpart.empty() ? item.id : item.counterpart; }

}  // namespace evenhand
