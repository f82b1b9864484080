#include "report/plots.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/fill.hpp"
#include "base/text.hpp"
#include "report/slice_label.hpp"
#include "suites/findings.hpp"

namespace evenhand {
namespace {

exhibits::IntervalPlot drawn_intervals(const PlotLayout& layout, const std::vector<std::string>& labels) {
  // A plot of one figure has the models for its rows.
  const bool is_by_model = layout.plot.by.empty();
  exhibits::IntervalPlot plot{layout.plot.title, layout.plot.caption, layout.axis, labels};
  plot.has_legend = labels.size() > 1 && !is_by_model;
  for (const PlotRow& row : layout.rows) {
    if (!is_by_model) plot.rows.emplace_back(row.label);
    for (std::size_t run = 0; run < labels.size(); ++run) {
      if (row.metrics[run] == nullptr) continue;
      if (is_by_model) plot.rows.emplace_back(shorten(labels[run], 80));
      plot.rows.back().lines.push_back({*row.metrics[run], run});
    }
  }
  return plot;
}

exhibits::StackedPlot drawn_stacks(const PlotLayout& layout, const std::vector<std::string>& labels) {
  exhibits::StackedPlot plot{layout.plot.title, layout.plot.caption, labels};
  for (const std::string& segment : layout.plot.segments) plot.segment_names.push_back(spaced(segment));
  for (const PlotRow& row : layout.rows) {
    auto& bars = plot.rows.emplace_back(row.label).bars;
    for (std::size_t run = 0; run < labels.size(); ++run) {
      if (row.stacks[run].empty()) continue;
      bars.push_back({run});
      for (const Metric* metric : row.stacks[run]) bars.back().segments.push_back({*metric});
    }
  }
  return plot;
}

std::set<const Metric*> metrics_drawn_in(const Layout& layout) {
  std::set<const Metric*> drawn;
  for (const PlotLayout& plot : layout.plots) {
    for (const PlotRow& row : plot.rows) {
      drawn.insert(row.metrics.begin(), row.metrics.end());
      for (const auto& stack : row.stacks) drawn.insert(stack.begin(), stack.end());
    }
  }
  return drawn;
}

// The slices of each suite's metrics that are wanted and not drawn.
using WantedSlices = std::map<std::pair<std::string, std::string>, std::set<Tags>>;

WantedSlices slices_without_a_row(const std::vector<Run>& runs, const Layout& layout) {
  const std::set<const Metric*> drawn = metrics_drawn_in(layout);
  WantedSlices wanted;
  for (const auto& [run, suite, figure, finding] : cited_figures(runs, layout)) {
    const Metric* metric = find_metric(runs[run].metrics, suite, figure.metric, figure.slice);
    if (metric == nullptr || drawn.contains(metric)) continue;
    wanted[{suite, figure.metric}].insert({figure.slice, figure.against.value_or(figure.slice)});
  }
  return wanted;
}

}  // namespace

DrawnPlot drawn_plot(const PlotLayout& layout, const std::vector<std::string>& labels) {
  if (layout.plot.stack.empty()) return drawn_intervals(layout, labels);
  return drawn_stacks(layout, labels);
}

std::vector<CitedFigure> cited_figures(const std::vector<Run>& runs, const Layout& layout) {
  std::vector<CitedFigure> cited;
  cited.reserve(layout.findings.size());
  for (const auto& [run, suite, finding] : layout.findings)
    cited.push_back({static_cast<std::size_t>(run - runs.data()), suite, finding.figure, &finding});
  for (const ScoreRow& row : layout.scorecard.rows) {
    for (std::size_t run = 0; run < row.cells.size(); ++run) cited.push_back({run, row.suite, row.cells[run].figure});
  }
  return cited;
}

std::vector<PlotLayout> plots_for_findings(const std::vector<Run>& runs, const Layout& layout) {
  std::vector<PlotLayout> plots;
  for (const auto& [figure, slices] : slices_without_a_row(runs, layout)) {
    const auto& [suite, name] = figure;
    PlotLayout& plot = plots.emplace_back(
        suite,
        Plot{.title = capitalised(spaced(name)) + ", where a finding rests on it", .metric = name, .by = {"slice"}});
    std::vector<const Metric*> all;
    for (const Tags& slice : slices) {
      PlotRow& row = plot.rows.emplace_back(slice_label(slice));
      for (const Run& run : runs) row.metrics.push_back(all.emplace_back(find_metric(run.metrics, suite, name, slice)));
    }
    // The suite's own plot of this metric knows where an even-handed model would be.
    const auto own = std::ranges::find_if(
        layout.plots, [&](const PlotLayout& each) { return each.suite == suite && each.plot.metric == name; });
    plot.axis = axis_around(all, own == layout.plots.end() ? std::nullopt : own->plot.neutral);
  }
  return plots;
}

}  // namespace evenhand
