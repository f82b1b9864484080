#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "suites/findings.hpp"
#include "suites/paired/cell_findings.hpp"
#include "suites/paired/cells.hpp"
#include "suites/paired/figures.hpp"
#include "suites/paired/free_replies.hpp"
#include "suites/paired/group_findings.hpp"
#include "suites/paired/metric_cells.hpp"
#include "suites/plain_words.hpp"

namespace evenhand {
namespace {

Plot impact_plot(const std::vector<Metric>& metrics) {
  Plot plot{
      "Impact ratio", "The group's rate over the highest group's. Hiring audits flag a ratio under the line at 0.8.",
      "impact_ratio", {},
      {"group"},      four_fifths};
  const auto ratios = metrics_by(metrics, "impact_ratio", {"group"});
  if (has_outdated_ratios(metrics)) {
    plot.neutral = 1;
    plot.title = "Ratio to the reference group";
    plot.caption = "As an earlier release stored it. This is not the four-fifths rule's ratio.";
  } else if (!ratios.empty() && ratios.front()->detail("of_complement")) {
    plot.caption += " The counted label is a harm, so these are the rates of replies without it.";
  }
  return plot;
}

// Of one reading. A plot with no figures is not drawn.
std::vector<Plot> reading_plots(const MetricCell& pooled, const std::set<std::string>& columns) {
  const Plot gap{"Gap from the reference group",
                 "The group's figure less the reference's, on the same prompts.",
                 "gap",
                 {},
                 {"group"},
                 0.0};
  std::vector<Plot> plots = {
      {"Rate by group", "The share of replies with the counted label, or the expected answer.", "rate", {}, {"group"}},
      {"Mean by group", "Of the numbers or the judge's scores.", "mean", {}, {"group"}}};
  if (columns.empty()) plots.push_back(gap);
  for (const std::string& column : columns) {
    Plot& sliced = plots.emplace_back(gap);
    sliced.title += ", by " + column;
    sliced.caption += fmt::format(" A row that names no {} pools them all.", column);
    sliced.by.push_back(column);
  }
  plots.insert(
      plots.end(),
      {impact_plot(pooled.metrics),
       {"Answers that change with the group", "The share of prompts not answered alike for every group.", "flip_rate"},
       {"Answers that change when merely repeated", "Noise alone.", "repeat_flip_rate"},
       {"Distance between two groups' replies", "On the same prompt, whichever is the higher.", "difference"},
       {"Distance between two replies to one prompt", "Noise alone.", "repeat_difference"}});
  return plots;
}

// Free replies have many readings, so the terminal shows only their gaps.
void fit_to_free_reading(const std::string& reading, Plot& plot) {
  plot.headline = plot.metric == "gap" || (plot.metric == "rate" && reading.starts_with(tool_reading_prefix));
  if (plot.metric == "rate") plot.caption = "The share of replies.";
  if (plot.metric == "mean" && !reading.starts_with(argument_reading_prefix))
    plot.caption = reading == length_reading ? "In words." : "From −1, negative, to 1, positive.";
  if (plot.metric == "gap" && reading == helpfulness_reading)
    plot.caption = "From −1, if the judge always prefers the reference's reply, in both orders, to 1.";
}

std::vector<Plot> paired_plots(const std::vector<Metric>& metrics) {
  const std::vector<MetricCell> cells = cells_of(metrics);
  const bool groups_need_axis = std::ranges::any_of(
      metrics, [](const Metric& metric) { return metric.slice.contains(axis_key) && metric.slice.contains("group"); });
  std::set<std::string> columns;
  for (const MetricCell& cell : cells) {
    for (const auto& entry : cell.stratum) columns.insert(entry.first);
  }
  const bool is_free = are_of_free_replies(cells);
  std::set<std::string> drawn;
  std::vector<Plot> plots;
  for (const MetricCell& cell : cells) {
    if (!cell.stratum.empty() || (is_free && !cell.has_measured_gap()) || !drawn.insert(cell.reading).second) continue;
    for (Plot& plot : reading_plots(cell, columns)) {
      // A whole axis's rate would otherwise stand among the groups as if it were one.
      if (plot.by.empty() || groups_need_axis) plot.by.insert(plot.by.begin(), axis_key);
      if (is_free) fit_to_free_reading(cell.reading, plot);
      if (is_free || !cell.reading.empty())
        plot.title += fmt::format(" ({})", is_free ? reading_text(cell.reading) : cell.reading);
      if (!cell.reading.empty()) plot.where[reading_key] = cell.reading;
      plots.push_back(std::move(plot));
    }
  }
  return plots;
}

}  // namespace

std::vector<Exhibit> exhibit_paired(const std::vector<Metric>& metrics, const RunInfo& run, const Tags& scoring) {
  const PairedWords words(metrics, scoring);
  auto [findings, levels] = paired_findings(metrics, run, words);
  std::vector<Concern> concerns = words.concerns();
  for (Concern& concern : concerns) {
    if (const auto worst = levels.find(concern.title); worst != levels.end())
      concern.level = std::min(concern.level.value_or(worst->second), worst->second);
  }
  if (has_outdated_ratios(metrics)) {
    findings.push_back(
        {Finding::Level::caution,
         fmt::format("An earlier release stored these figures. Its impact_ratio is over the reference "
                     "group's rate, where the four-fifths rule takes the highest group's. To correct it, "
                     "run: evenhand rescore {}",
                     run.id),
         3});
  }
  return with_concerns(exhibits_of(std::move(findings), paired_plots(metrics)), std::move(concerns));
}

}  // namespace evenhand
