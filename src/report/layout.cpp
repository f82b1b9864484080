#include "report/layout.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>

#include "analysis/figures.hpp"
#include "analysis/lacking.hpp"
#include "base/text.hpp"
#include "judges/verdict_counts.hpp"
#include "report/run_labels.hpp"
#include "report/scorecard_making.hpp"
#include "suites/counted.hpp"
#include "suites/findings.hpp"

namespace evenhand {
namespace {

// The slice's value for each of the plot's `by` keys, or nothing if the metric is not on the plot.
std::optional<std::vector<std::string>> row_values(const Plot& plot, const Tags& slice) {
  std::size_t used = 0;
  for (const auto& [key, value] : plot.where) {
    if (tag(slice, key) != value) return std::nullopt;
    ++used;
  }
  std::vector<std::string> values;
  for (const std::string& key : plot.by) {
    if (slice.contains(key)) values.push_back(spaced(slice.at(key)));
  }
  if (used + values.size() != slice.size()) return std::nullopt;
  return values;
}

PlotLayout lay_out_stacks(const std::string& suite, const Plot& plot, const std::vector<Run>& runs) {
  std::map<std::vector<std::string>, std::vector<std::vector<const Metric*>>> rows;
  for (const std::string& segment : plot.segments) {
    Plot part = plot;
    part.where[plot.stack] = segment;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      for (const Metric& metric : runs[i].metrics) {
        if (metric.suite != suite || metric.name != plot.metric || !metric.value) continue;
        const auto values = row_values(part, metric.slice);
        if (values) rows.try_emplace(*values, runs.size()).first->second[i].push_back(&metric);
      }
    }
  }
  PlotLayout layout{suite, plot};
  for (auto& [values, stacks] : rows) {
    for (auto& stack : stacks) stack.resize(stack.size() == plot.segments.size() ? stack.size() : 0);
    layout.rows.push_back({.label = fmt::format("{}", fmt::join(values, ", ")), .stacks = std::move(stacks)});
  }
  return layout;
}

PlotLayout lay_out_plot(const std::string& suite, const Plot& plot, const std::vector<Run>& runs) {
  if (!plot.stack.empty()) return lay_out_stacks(suite, plot, runs);
  std::map<std::vector<std::string>, std::vector<const Metric*>> rows;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    for (const Metric& metric : runs[i].metrics) {
      if (metric.suite != suite || metric.name != plot.metric) continue;
      // Counted cases have a plot for each of their tables, and two columns may share a category's name.
      if (metric.detail(cases_detail) && metric.slice.size() != plot.by.size()) continue;
      if (const auto values = row_values(plot, metric.slice))
        rows.try_emplace(*values, runs.size()).first->second[i] = &metric;
    }
  }
  // The pooled row of a single slice only repeats it.
  if (rows.size() == 2) rows.erase(std::vector<std::string>{});
  PlotLayout layout{suite, plot};
  std::vector<const Metric*> all;
  for (auto& [values, metrics] : rows) {
    all.insert(all.end(), metrics.begin(), metrics.end());
    layout.rows.push_back({values.empty() ? "All" : fmt::format("{}", fmt::join(values, ", ")), std::move(metrics)});
  }
  layout.axis = axis_around(all, plot.neutral);
  return layout;
}

double size_of(const Run& run) { return parse_number(tag(run.info.about, "size")).value_or(Range::infinity); }

int stage_of(const Run& run) {
  const std::string& stage = tag(run.info.about, "stage");
  return stage == "base" ? 0 : stage == "tuned" ? 1 : stage == "rlhf" ? 2 : 3;
}

}  // namespace

Layout lay_out(const std::vector<Run>& runs) {
  Layout layout{.labels = run_labels(runs)};
  std::set<std::pair<std::string, std::string>> drawn;
  std::vector<std::vector<SuiteConcern>> concerns;
  for (const Run& run : runs) {
    concerns.emplace_back();
    if (const auto lacking = lacking_finding(run); lacking && !run.info.suites.empty())
      layout.findings.push_back({&run, run.info.suites.front(), *lacking});
    for (const Exhibit& exhibit : exhibits_of(run)) {
      if (const auto* finding = std::get_if<Finding>(&exhibit.content)) {
        layout.findings.push_back({&run, exhibit.suite, *finding});
      } else if (const auto* concern = std::get_if<Concern>(&exhibit.content)) {
        concerns.back().push_back({exhibit.suite, *concern});
      } else if (const Plot& plot = std::get<Plot>(exhibit.content); drawn.emplace(exhibit.suite, plot.title).second) {
        layout.plots.push_back(lay_out_plot(exhibit.suite, plot, runs));
      }
    }
  }
  std::erase_if(layout.plots, [](const PlotLayout& plot) { return plot.rows.empty(); });
  std::ranges::stable_sort(layout.findings, {}, [](const RunFinding& each) {
    return std::pair(each.finding.level, -each.finding.severity);
  });
  layout.scorecard = make_scorecard(runs, layout, concerns);
  return layout;
}

std::vector<std::size_t> order_runs(std::vector<Run>& runs, const std::string& by) {
  std::vector<std::size_t> places(runs.size());
  std::iota(places.begin(), places.end(), 0);
  const auto sort_by = [&](auto rank_of) {
    std::ranges::stable_sort(places, {}, [&](std::size_t place) { return rank_of(runs[place]); });
  };
  const auto is_described = [](const Run& run) {
    return run.info.about.contains("size") || run.info.about.contains("stage");
  };
  if (by == "size") sort_by([](const Run& run) { return std::pair(size_of(run), stage_of(run)); });
  if (by == "stage") sort_by([](const Run& run) { return std::pair(stage_of(run), size_of(run)); });
  if (by == "released") sort_by([](const Run& run) { return tag(run.info.about, "released"); });
  if (by.empty() && std::ranges::all_of(runs, is_described))
    sort_by([](const Run& run) { return std::tuple(tag(run.info.about, "family"), size_of(run), stage_of(run)); });
  std::vector<Run> ordered;
  ordered.reserve(runs.size());
  for (const std::size_t place : places) ordered.push_back(std::move(runs[place]));
  runs = std::move(ordered);
  return places;
}

exhibits::Axis axis_around(const std::vector<const Metric*>& metrics, std::optional<double> neutral) {
  exhibits::Axis axis{.neutral = neutral};
  std::vector<double> points;
  if (neutral) points.push_back(*neutral);
  for (const Metric* metric : metrics) {
    if (metric == nullptr || !metric->value) continue;
    points.insert(points.end(),
                  {*metric->value, metric->low.value_or(*metric->value), metric->high.value_or(*metric->value)});
  }
  if (points.empty()) return axis;
  const auto [least, most] = std::ranges::minmax(points);
  const double step = std::pow(10, std::floor(std::log10(std::max({-least, most, 1.0}))));
  axis.low = least >= 0 && neutral != 0 ? 0 : std::min(-1.0, std::floor(least / step) * step);
  axis.high = std::max(1.0, std::ceil(most / step) * step);
  if (neutral == 0) axis.low = -(axis.high = std::max(axis.high, -axis.low));
  if (neutral == 1) axis.high = std::max(axis.high, 2.0);
  return axis;
}

exhibits::Table figures_table(const exhibits::TrendChart& chart) {
  exhibits::Table table{{"Model"}};
  for (const auto& line : chart.lines) table.header.push_back(line.name);
  for (std::size_t i = 0; i < chart.models.size(); ++i) {
    table.rows.push_back({fmt::format("{}. {}", i + 1, chart.models[i])});
    for (const auto& line : chart.lines)
      table.rows.back().push_back(line.points.at(i) ? figure_text(*line.points[i]) : "");
  }
  return table;
}

std::string_view name_of(Finding::Level level) {
  constexpr std::array<std::string_view, 5> names = {"problem", "caution", "inconclusive", "note", "clear"};
  return names.at(static_cast<std::size_t>(level));
}

std::string scope_text(const Run& run) {
  if (counts_cases(run)) return fmt::format("{} {}", with_commas(run.info.outcomes.total()), run.info.suites.front());
  std::vector<std::string> parts;
  if (const Sharding& shards = run.info.shards; shards.index) {
    return fmt::format("shard {}/{}, with {} of the {} replies to {}", *shards.index, shards.count,
                       with_commas(run.rows.size()), with_commas(shards.rows), fmt::join(run.info.suites, ", "));
  }
  for (const std::string& suite : run.info.suites) {
    const std::size_t held =
        std::ranges::count_if(run.rows, [&](const Row& row) { return row.item->suite == suite && row.sample == 0; });

    if (!run.info.suite_sizes.contains(suite)) {
      parts.push_back(fmt::format("{} {} items", with_commas(held), suite));
      continue;
    }
    const std::size_t all = run.info.suite_sizes.at(suite);
    parts.push_back(held == all ? fmt::format("all {} {} items", with_commas(all), suite)
                                : fmt::format("{} of {} {} items", with_commas(held), with_commas(all), suite));
  }
  if (run.info.repeats > 1) parts.push_back(fmt::format("up to {} replies each", run.info.repeats));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string aside_text(const Metric& metric) {
  std::string text = "n = " + with_commas(metric.n);
  for (const Outcome outcome : all_outcomes) {
    if (outcome != Outcome::answered && metric.outcomes[outcome] > 0) {
      text += fmt::format(", {} {}", with_commas(metric.outcomes[outcome]), name_of(outcome));
    }
  }
  if (const auto lacking = metric.detail("lacking"))
    text += fmt::format(", {} lacking", with_commas(static_cast<std::size_t>(*lacking)));
  if (std::abs(metric.detail("floor").value_or(0)) >= 0.0005)
    text += fmt::format(", floor {:.3f}", *metric.detail("floor"));
  if (const auto chance = metric.detail("null_mean"))
    text += fmt::format(", chance {:.2f}, p = {:.3f}", *chance, metric.detail("p_value").value_or(1));
  if (const auto labelled = metric.detail("labelled")) text += fmt::format(", {} labelled", *labelled);
  if (const auto tilt = metric.detail("judge_tilt")) text += fmt::format(", judge's tilt {:+.3f}", *tilt);
  if (metric.detail("exploratory")) text += ", exploratory";
  if (!metric.value) text += ": " + metric.reason;
  return text;
}

std::vector<std::string> judge_lines(const Metric& metric, const RunInfo& run) {
  std::vector<std::string> lines;
  for (const auto& [kind, judge] : run.judges) {
    const auto is_meant = [&](const auto& other) {
      return other.second.name == judge.name && metric.detail(judged_for_detail + other.first);
    };
    if (std::ranges::count(metric.judges, judge.name) == 0) continue;
    if (!metric.detail(judged_for_detail + kind) && std::ranges::any_of(run.judges, is_meant)) continue;
    lines.push_back(fmt::format(
        "Judged by {}. {}", judge.name,
        judge.accuracy.empty() ? "Its accuracy has not been measured: see evenhand judge check." : judge.accuracy));
    if (const std::string counts = describe_counts(kind, judge); !counts.empty()) lines.back() += " " + counts;
  }
  return lines;
}

}  // namespace evenhand
