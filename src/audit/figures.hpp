#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/exhibit.hpp"
#include "core/run.hpp"
#include "suites/measure.hpp"

namespace evenhand {

// A metric with what it was made from. It points into its run's rows.
struct Figure {
  Metric metric;
  std::optional<Interval> interval;
  Measure measure;
};

// One item's part in a figure, with its repeats averaged.
struct Unit {
  std::string cluster;
  double weight = 1;
  Total total;
  std::size_t term = 0;
  // How many observations it averages.
  double repeats = 0;
};

using Units = std::map<std::string, Unit>;

Units units_of(const Measure& measure);

// For a measure that averages its clusters: the units reweighted, and centred on their cluster's own figure, so that
// each cluster adds that figure and a count of 1 to a plain ratio. Other measures' units come back as they are.
Units levelled(const Measure& measure, Units units);

// Whether it is estimated from `terms_of`, and not as a ratio.
inline bool is_sum(const Measure& measure) { return !measure.terms.empty() && !measure.averages_clusters; }
std::vector<Term> terms_of(const Measure& measure, const Units& units);

void each_measure(const std::vector<Row>& rows, const std::vector<std::string>& suites, const TakeMeasure& take);
std::vector<Measure> measures_of(const std::vector<Row>& rows, const std::vector<std::string>& suites);
Figure figure_of(Measure measure, const RunInfo& info);
// Fills a metric's value, interval, clusters and reason.
void set_estimate(Metric& metric, const Estimate& estimate);

// Every figure of the run, then those corrected by people's labels, if it has any.
std::vector<Figure> figures_of(const Run& run);
std::vector<Metric> metrics_of(const std::vector<Figure>& figures);
// Those of `figures_of`, in far less memory.
std::vector<Metric> metrics_of(const Run& run);

// Each suite's exhibits of the run's metrics, and findings on what went unmeasured.
std::vector<Exhibit> exhibits_of(const Run& run);

}  // namespace evenhand
