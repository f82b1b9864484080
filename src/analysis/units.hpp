#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "stats/impact_ratio.hpp"
#include "suites/measure.hpp"

// From a measure's observations to the clusters that an interval is taken over.
namespace evenhand {

// What an interval speaks of: templates like the suite's, or these very items asked again.
enum class IntervalScope { templates, items };

inline std::string_view name_of(IntervalScope scope) { return scope == IntervalScope::items ? "items" : "templates"; }

// One item's part in a figure, with its repeats averaged.
struct Unit {
  std::string cluster;
  double weight = 1;
  Total total;
  std::size_t term = 0;
  // How many observations it averages.
  double repeats = 0;
  const Item* item = nullptr;
};

using Units = std::map<std::string, Unit>;

Units units_of(const Measure& measure);
// One for each matched set.
Units units_of(const GroupRates& rates);

// For a measure that averages its clusters: the units reweighted, and centred on their cluster's own figure, so that
// each cluster adds that figure and a count of 1 to a plain ratio. Other measures' units come back as they are.
Units levelled(const Measure& measure, Units units);

// Whether it is estimated from its terms, and not as a ratio.
inline bool is_sum(const Measure& measure) { return !measure.terms.empty() && !measure.averages_clusters; }

// The units' clusters. With the scope `items` those are the matched sets, and the templates are their strata.
class Clustering {
 public:
  // The functions below take these units, or others of the same names.
  Clustering(const Units& units, IntervalScope scope, const Look& look = {});

  Design design;

  std::vector<Total> totals(const Units& units) const;
  // Each cluster's units, weighted.
  std::vector<std::vector<Total>> members(const Units& units) const;
  std::vector<Term> terms(const Measure& measure, const Units& units) const;
  std::vector<GroupClusters> groups(const GroupRates& rates, const Units& units) const;

 private:
  std::size_t count_ = 0;
  // Each unit's cluster, in the units' order.
  std::vector<std::size_t> places_;
};

}  // namespace evenhand
