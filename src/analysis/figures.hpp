#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/units.hpp"
#include "domain/exhibit.hpp"
#include "domain/run.hpp"
#include "suites/measure.hpp"

namespace evenhand {

// The setting of a run that says how many replies its classifiers scored, if not all.
inline constexpr const char* judge_sample_setting = "classifiers scored";

// Where judges of several kinds have one name, this and a kind is the detail that says which a figure rests on.
inline constexpr const char* judged_for_detail = "judged_for_";

// A metric with what it was made from. It points into its run's rows.
struct Figure {
  Metric metric;
  std::optional<Interval> interval;
  Measure measure;
};

void each_measure(const Run& run, const TakeMeasure& take);
std::vector<Measure> measures_of(const Run& run);
Figure figure_of(Measure measure, const RunInfo& info);
// The figure as the gate takes it: in either scope, and with a pseudo-cluster of no less than `strict_pseudo_size`
// items.
Estimate strict_estimate_of(const Measure& measure, IntervalScope scope);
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
