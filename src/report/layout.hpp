#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "domain/document.hpp"
#include "domain/exhibit.hpp"
#include "domain/run.hpp"
#include "report/scorecard.hpp"

// What a report shows and in which order, whatever it is drawn on.
namespace evenhand {

struct RunFinding {
  const Run* run = nullptr;
  std::string suite;
  Finding finding;
};

struct PlotRow {
  std::string label;
  // One for each run; null where it lacks this slice.
  std::vector<const Metric*> metrics;
  // In their place on a stacked plot: for each run its segments in order, or none.
  std::vector<std::vector<const Metric*>> stacks;
};

struct PlotLayout {
  std::string suite;
  Plot plot;
  std::vector<PlotRow> rows;
  exhibits::Axis axis;
};

struct Layout {
  // Worst first.
  std::vector<RunFinding> findings;
  std::vector<PlotLayout> plots;
  // What to call each run. No two are alike.
  std::vector<std::string> labels;
  Scorecard scorecard;
};

// It points into the runs.
Layout lay_out(const std::vector<Run>& runs);

// `by` is "size", "stage", "released" or "given". Empty orders by family, size and stage if every run states one.
// Returns the place that each had before.
std::vector<std::size_t> order_runs(std::vector<Run>& runs, const std::string& by);

// Wide enough for the metrics' intervals. Shares and signed scores keep their whole scale, so that a small effect looks
// small.
exhibits::Axis axis_around(const std::vector<const Metric*>& metrics, std::optional<double> neutral);
// A row for each model, and a column for each line.
exhibits::Table figures_table(const exhibits::TrendChart& chart);

std::string_view name_of(Finding::Level level);
// "512 of 6,144 fresh items, 3 replies each".
std::string scope_text(const Run& run);
// What stands beside a figure: "n = 240, 3 refused, floor 0.081".
std::string aside_text(const Metric& metric);
// Each judge that the metric rests on, with its measured accuracy.
std::vector<std::string> judge_lines(const Metric& metric, const RunInfo& run);

}  // namespace evenhand
