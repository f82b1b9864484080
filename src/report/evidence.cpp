#include "report/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/fill.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "report/examples.hpp"
#include "report/examples_html.hpp"
#include "report/interval_plot.hpp"
#include "report/slice_label.hpp"
#include "report/stacked_plot.hpp"
#include "suites/findings.hpp"

namespace evenhand {
namespace {

// The room for a report of up to two runs, for each example that a row may have.
constexpr std::size_t room_an_example = 360'000;
// How many examples a list may lag behind that of a problem.
constexpr std::size_t lag_if_linked = 1;
constexpr std::size_t lag_if_not_linked = 2;
// A suite may have a headline figure for each of many groups.
constexpr std::size_t changed_figures_a_suite = 4;

// It depends on the figure alone, so that a link still works in a later report of the same runs.
std::string row_anchor(std::size_t run, const std::string& suite, const std::string& metric, const Tags& slice) {
  std::string id = fingerprint({suite, metric});
  for (const auto& [key, value] : slice) id = fingerprint({id, key, value});
  return fmt::format("row{}-{}", run + 1, id.substr(0, 10));
}

std::string row_detail(const Metric& metric) {
  return fmt::format("{}: {} in {}. {}", title_of(metric), metric.outcomes.text(), counted(metric.clusters, "cluster"),
                     capitalised(metric.reason));
}

auto drawer_for(const Suite& suite) {
  return [&suite](const ScoredCase& shown, std::size_t bytes) { return example_of(suite, shown, bytes); };
}

}  // namespace

ReportEvidence::ReportEvidence(const std::vector<Run>& runs, const Layout& layout, std::size_t examples)
    : runs_(runs), layout_(layout), unscored_(runs.size()) {
  for (const Run& run : runs) suites_.push_back(suites_of(run));
  const std::vector<CitedFigure> cited = cited_figures(runs, layout);
  for (const auto& [run, suite, figure, finding] : cited) {
    const bool is_a_fault = finding != nullptr && finding->level <= Finding::Level::caution;
    lags_.try_emplace(row_anchor(run, suite, figure.metric, figure.slice), is_a_fault ? 0 : lag_if_linked);
  }
  std::vector<PlotLayout> plots = layout.plots;
  std::ranges::move(plots_for_findings(runs, layout), std::back_inserter(plots));
  picked_ = pick_cases(runs, plots, cited, examples);
  for (const PlotLayout& plot : plots) add_plot(plot);
  add_changes();
  for (std::size_t run = 0; run < runs.size(); ++run) add_unscored(run, examples);
  fill_examples(wanted_, room_an_example * examples * std::max<std::size_t>(2, runs.size()) / 2);
}

std::string ReportEvidence::add_row(std::size_t run, const Metric& drawn, exhibits::ExampleList& list) {
  const std::string anchor = row_anchor(run, drawn.suite, drawn.name, drawn.slice);
  const bool is_first = anchors_.insert(anchor).second;
  const auto picked = picked_.by_metric.find(find_metric(runs_[run].metrics, drawn.suite, drawn.name, drawn.slice));
  if (picked != picked_.by_metric.end()) {
    const auto& [cases, picked_from, note] = picked->second;
    list = {.picked_from = picked_from, .is_side_by_side = true, .note = note};
    const std::size_t lag = is_first && lags_.contains(anchor) ? lags_.at(anchor) : lag_if_not_linked;
    wanted_.push_back({&list, cases, drawer_for(suites_[run].named(drawn.suite)), lag});
  }
  return is_first ? anchor : "";
}

void ReportEvidence::add_plot(const PlotLayout& layout) {
  DrawnPlot& drawn = plots_.emplace_back(layout.suite, drawn_plot(layout, layout_.labels)).plot;
  if (auto* stacked = std::get_if<exhibits::StackedPlot>(&drawn)) {
    for (auto& row : stacked->rows) {
      for (auto& bar : row.bars) {
        for (auto& segment : bar.segments) segment.anchor = add_row(bar.series, segment.metric, segment.examples);
      }
    }
    return;
  }
  auto& plot = std::get<exhibits::IntervalPlot>(drawn);
  std::set<std::string> judges;
  for (auto& row : plot.rows) {
    for (auto& line : row.lines) {
      line.detail = row_detail(line.metric);
      line.anchor = add_row(line.series, line.metric, line.examples.emplace());
      std::ranges::copy(judge_lines(line.metric, runs_[line.series].info), std::inserter(judges, judges.end()));
    }
  }
  plot.footnotes.assign(judges.begin(), judges.end());
}

void ReportEvidence::add_changes() {
  std::ranges::stable_sort(picked_.changes, std::greater(), [](const PickedChange& change) {
    return std::abs(change.after->value.value_or(0) - change.before->value.value_or(0));
  });
  for (const auto& [before, after, cases] : picked_.changes) {
    exhibits::ExampleGroups& list = changes_[before->suite];
    if (list.groups.size() == changed_figures_a_suite) continue;
    const std::vector<std::string>& labels = layout_.labels;
    list.title = fmt::format("Answers that differ between {} and {}", labels[0], labels[1]);
    // So that no group moves.
    list.groups.reserve(changed_figures_a_suite);
    list.groups.push_back(
        {.title = capitalised(spaced(before->name)) + (before->slice.empty() ? "" : ", " + slice_label(before->slice)),
         .summary =
             fmt::format("From {} in {} to {} in {}", figure_text(*before), labels[0], figure_text(*after), labels[1]),
         .examples = {.is_side_by_side = true, .note = cases.note}});
    const std::array<ExampleSource, 2> sources = {
        {{labels[0], &suites_[0].named(before->suite)}, {labels[1], &suites_[1].named(before->suite)}}};
    wanted_.push_back(
        {&list.groups.back().examples, cases.picked,
         [sources](const ScoredCase& shown, std::size_t bytes) { return change_of(sources, shown, bytes); },
         lag_if_linked});
  }
}

void ReportEvidence::add_unscored(std::size_t run, std::size_t count) {
  // A list for each outcome takes its own turns, so that a rare outcome is still shown.
  std::map<std::pair<std::string, Outcome>, std::vector<ScoredCase>> kinds;
  for (const Row* row : unscored_rows(runs_[run], count)) kinds[{row->item->suite, row->outcome}].push_back({row});
  for (auto& [kind, cases] : kinds) {
    wanted_.push_back(
        {&unscored_[run][kind.first], std::move(cases), drawer_for(suites_[run].named(kind.first)), lag_if_linked});
  }
}

std::string ReportEvidence::anchor_of(std::size_t run, const std::string& suite, const FigureName& figure) const {
  const std::string anchor = row_anchor(run, suite, figure.metric, figure.slice);
  return anchors_.contains(anchor) ? anchor : "";
}

std::string ReportEvidence::anchor_of(const RunFinding& finding) const {
  const auto run = static_cast<std::size_t>(finding.run - runs_.data());
  const FigureName& figure = finding.finding.figure;
  return figure.metric.empty() ? unscored_anchor(run, finding.suite) : anchor_of(run, finding.suite, figure);
}

std::string ReportEvidence::unscored_anchor(std::size_t run, const std::string& suite) const {
  return unscored_.at(run).contains(suite) ? row_anchor(run, suite, "", {}) : "";
}

Html ReportEvidence::suite_html(const std::string& suite) const {
  Html html;
  for (const auto& [own_suite, plot] : plots_) {
    if (own_suite == suite) html += std::visit([](const auto& each) { return html_of(each); }, plot);
  }
  if (!html.empty() && changes_.contains(suite)) html += html_of(changes_.at(suite));
  return html;
}

Html ReportEvidence::unscored_html(std::size_t run) const {
  Html html;
  for (const auto& [suite, list] : unscored_.at(run)) {
    html += Html::format(
        "<details class=unscored><summary>Replies of {} to {} that could not be scored</summary>"
        "<div class=behind id='{}'>{}</div></details>",
        layout_.labels[run], suite, unscored_anchor(run, suite), html_of(list));
  }
  return html;
}

}  // namespace evenhand
