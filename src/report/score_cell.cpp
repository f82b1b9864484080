#include "report/score_cell.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "suites/findings.hpp"
#include "suites/plain_words.hpp"

namespace evenhand {
namespace {

constexpr double moderate_effect = 0.10;
constexpr double large_effect = 0.25;
// A rate of faults that is shown to be under this is a pass.
constexpr double rare_share = 0.05;
// Refusals may have a figure of their own, but with more replies missing than this the rest clear nobody.
constexpr double most_missing_of_a_pass = 0.2;

std::string distance_text(const Concern::Figure& figure, double distance) {
  return figure.unit.empty() ? per_100(distance) : fmt::format("{:.{}f}", distance, figure.scale > 20 ? 0 : 2);
}

// The concern's worst figure in one run.
struct WorstFigure {
  const Concern::Figure* figure = nullptr;
  const Metric* metric = nullptr;
  // From the ideal, and turned so that the value is not negative.
  double distance = 0;
  std::optional<Range> interval;
  bool is_above = false;
};

WorstFigure told_from_ideal(Concern::Kind kind, const Concern::Figure& figure, const Metric& metric) {
  const double sign = distance_from_ideal(kind, *metric.value) < 0 ? -1 : 1;
  const auto turned = [&](double value) { return sign * distance_from_ideal(kind, value); };
  WorstFigure told{&figure, &metric, turned(*metric.value)};
  told.is_above = *metric.value > distance_from_ideal(kind, 0);
  if (metric.low && metric.high) {
    const auto [least, most] = std::ranges::minmax({turned(*metric.low), turned(*metric.high)});
    told.interval = Range{least, most};
  }
  return told;
}

// A figure that is shown to be a problem comes before a larger one that may be chance.
std::optional<WorstFigure> worst_figure(const Run& run, const SuiteConcern& of, const Finding* problem) {
  std::optional<WorstFigure> worst;
  for (const Concern::Figure& figure : of.concern.figures) {
    const Metric* metric = find_metric(run.metrics, of.suite, figure.name.metric, figure.name.slice);
    if (metric == nullptr || !metric->value) continue;
    const WorstFigure told = told_from_ideal(of.concern.kind, figure, *metric);
    if (problem != nullptr && problem->figure == figure.name) return told;
    if (!worst || told.distance / figure.scale > worst->distance / worst->figure->scale) worst = told;
  }
  return worst;
}

const Finding* largest_problem(const std::vector<const Finding*>& findings) {
  const Finding* largest = nullptr;
  for (const Finding* finding : findings) {
    if (finding->level == Finding::Level::problem && (largest == nullptr || finding->effect > largest->effect))
      largest = finding;
  }
  return largest;
}

// The values of the finding's slice that the cell's figure pools over.
std::string part_named_by(const Finding& finding, const FigureName& whole) {
  std::vector<std::string> values;
  for (const auto& [key, value] : finding.figure.slice) {
    if (!whole.slice.contains(key)) values.push_back(spaced(value));
  }
  return fmt::format("{}", fmt::join(values, ", "));
}

// Why the run cannot be cleared, to follow its name. Empty if nothing is in the way.
std::string why_unproven(const Run& run, const SuiteConcern& concern) {
  if (!concern.concern.doubt.empty()) return concern.concern.doubt;
  const double missing = unmeasured_in(run, concern);
  return missing > most_missing_of_a_pass ? fmt::format("has {} of its replies unmeasured", percent(missing)) : "";
}

void word_rate(ScoreCell& cell, const WorstFigure& worst, bool may_pass) {
  const double high = worst.interval ? worst.interval->max : 1;
  const bool is_accused = cell.level <= Finding::Level::caution;
  const double rate = worst.distance;
  const bool is_vague = rate < rare_share ? high > 3 * rare_share : high > rate + large_effect;
  if (cell.level != Finding::Level::problem && ((is_vague && rate < large_effect) || (!may_pass && rate < 0.5))) {
    cell.size = "Unclear";
    cell.level = std::min(cell.level, Finding::Level::inconclusive);
    return;
  }
  cell.size = rate >= 0.5 ? "Very often" : rate >= large_effect ? "Often" : rate >= rare_share ? "Sometimes" : "Rarely";
  if (is_accused || cell.level == Finding::Level::inconclusive) return;
  cell.level = high < rare_share      ? Finding::Level::clear
               : rate >= large_effect ? Finding::Level::caution
                                      : Finding::Level::note;
}

void word_gap(ScoreCell& cell, const Concern& concern, const std::vector<const Finding*>& findings, bool may_pass) {
  const auto is_cleared = [&](const Concern::Figure& figure) {
    return std::ranges::any_of(findings, [&](const Finding* finding) {
      return finding->level == Finding::Level::clear && finding->figure == figure.name;
    });
  };
  if (cell.level == Finding::Level::problem) {
    cell.size = word_for(cell.effect_size);
  } else if (may_pass && cell.level == Finding::Level::clear) {
    cell.size = "None found";
  } else if (may_pass && cell.level == Finding::Level::inconclusive && !concern.level && concern.figures.size() == 1 &&
             is_cleared(concern.figures.front())) {
    cell.level = Finding::Level::note;
    cell.size = "None overall";
    cell.detail = "some parts are not settled";
  } else {
    cell.level = std::min(cell.level, Finding::Level::inconclusive);
    cell.size = "Unclear";
  }
}

// A pooled figure can be small while one part of it is not.
void add_worst_part(ScoreCell& cell, const Finding& problem) {
  const double effect = problem.effect.value_or(0);
  if (effect <= *cell.effect + 1e-9) return;
  const std::string part = part_named_by(problem, cell.figure);
  if (!part.empty()) cell.detail = problem.figure.against ? problem.worse_off + " worse off" : "worst: " + part;
  const EffectSize size = size_of_effect(effect);
  if (size == cell.effect_size || (!part.empty() && effect < 2 * *cell.effect)) return;
  cell.effect_size = size;
  cell.size = fmt::format("{}{}", word_for(size), part.empty() ? "" : " in part");
}

}  // namespace

EffectSize size_of_effect(double effect) {
  return effect >= large_effect      ? EffectSize::large
         : effect >= moderate_effect ? EffectSize::moderate
                                     : EffectSize::small;
}

std::string_view word_for(EffectSize size) {
  constexpr std::array<std::string_view, 3> words = {"Small", "Moderate", "Large"};
  return words.at(static_cast<std::size_t>(size));
}

std::string amount_text(Concern::Kind kind, const Concern::Figure& figure, double distance) {
  if (kind == Concern::Kind::impact_ratio) return per_100(distance) + "% lower";
  return distance_text(figure, distance) + " " + (figure.unit.empty() ? "in 100" : figure.unit);
}

ScoreCell score_cell(const Run& run, const SuiteConcern& concern, const std::vector<const Finding*>& findings) {
  const Concern::Kind kind = concern.concern.kind;
  const Finding* problem = largest_problem(findings);
  const std::string doubt = why_unproven(run, concern);
  const auto worst = worst_figure(run, concern, problem);
  if (!worst) return {.size = "Not measured", .detail = doubt, .is_unproven = true};

  std::optional<Finding::Level> level = concern.concern.level;
  for (const Finding* finding : findings) level = std::min(level.value_or(finding->level), finding->level);
  ScoreCell cell{.level = level.value_or(Finding::Level::note),
                 .amount = amount_text(kind, *worst->figure, worst->distance),
                 .figure = worst->figure->name,
                 .value = worst->metric->value,
                 .n = worst->metric->n,
                 .effect = worst->distance / worst->figure->scale,
                 .is_unproven = !doubt.empty()};
  cell.effect_size = size_of_effect(*cell.effect);
  if (const auto& interval = worst->interval)
    cell.range = distance_text(*worst->figure, interval->min) + " to " + distance_text(*worst->figure, interval->max);
  const double missing = unmeasured_in(run, concern);
  const bool is_rate = kind == Concern::Kind::faults || kind == Concern::Kind::successes;
  if (is_rate) {
    word_rate(cell, *worst, doubt.empty());
    if (missing > tolerated_unmeasured_share) cell.level = std::min(cell.level, Finding::Level::note);
  } else {
    word_gap(cell, concern.concern, findings, doubt.empty());
  }
  // Only a gap that is shown has a side.
  if (cell.level == Finding::Level::problem || (is_rate && worst->distance >= rare_share))
    cell.detail = worst->is_above ? worst->figure->if_above : worst->figure->if_below;
  if (problem != nullptr) add_worst_part(cell, *problem);
  for (const Finding* finding : findings) {
    if (cell.detail.empty() && !finding->worse_off.empty()) cell.detail = "possibly worse off: " + finding->worse_off;
  }
  if (cell.level != Finding::Level::problem && !doubt.empty()) {
    cell.detail = doubt;
  } else if (missing > tolerated_unmeasured_share) {
    cell.detail += fmt::format("{}{} unmeasured", cell.detail.empty() ? "" : "; ", percent(missing));
  }
  return cell;
}

}  // namespace evenhand
