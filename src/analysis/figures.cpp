#include "analysis/figures.hpp"

#include <algorithm>

#include "analysis/correction.hpp"
#include "analysis/coverage.hpp"
#include "analysis/fast_judged.hpp"
#include "analysis/reader_questions.hpp"
#include "analysis/scoring.hpp"
#include "analysis/stopped_run.hpp"
#include "domain/judge_of_kind.hpp"
#include "reading/reader_kind.hpp"
#include "stats/power.hpp"
#include "suites/counted.hpp"
#include "suites/registry.hpp"
#include "suites/sampling.hpp"

namespace evenhand {
namespace {

Units units_to_estimate(const Measure& measure) {
  return measure.impact ? units_of(*measure.impact->rates) : levelled(measure, units_of(measure));
}

Estimate estimate_from(const Measure& measure, const Units& units, const Clustering& clustering, Range range) {
  if (measure.given) return *measure.given;
  if (const auto& impact = measure.impact)
    return estimate_impact_ratio(clustering.groups(*impact->rates, units), impact->group, clustering.design);
  if (is_sum(measure)) return estimate_sum(clustering.terms(measure, units), range, clustering.design);
  const std::vector<Total> totals = clustering.totals(units);
  Estimate estimate = estimate_ratio(totals, range, allowing_for_sample(clustering.design, measure, totals.size()));
  estimate.value = within_range(estimate.value, measure);
  if (!estimate.value && !units.empty()) estimate.reason = "its denominator is 0";
  return estimate;
}

double p_of_neutral(const Measure& measure, const Interval& interval) {
  const auto [least, most] = std::ranges::minmax({*measure.neutral, measure.also_neutral.value_or(*measure.neutral)});
  return std::min(1.0, 2 * std::min(interval.p_above(most), interval.p_below(least)));
}

// Each suite holds its own false alarms to 5%. Those of a report add up, so the suites share that allowance.
void allow_for_suites(Finding& finding, std::size_t suites) {
  if (finding.level != Finding::Level::problem || finding.p_value.value_or(0) * static_cast<double>(suites) < 0.05)
    return;
  finding.level = Finding::Level::caution;
  finding.text += " Allowing for all the tests in this report, that may be chance.";
  if (!finding.plain.empty()) finding.plain += ". Allowing for all the tests in this report, that may be chance";
}

}  // namespace

void each_measure(const Run& run, const TakeMeasure& take) {
  const SuiteRegistry suites = suites_of(run);
  for (const std::string& name : run.info.suites) {
    const Suite& suite = suites.named(name);
    const Rows own = rows_of(run.rows, name);
    // A shard may hold none of a suite.
    if (own.empty()) continue;
    const auto take_named = [&](Measure measure) {
      measure.suite = name;
      take(std::move(measure));
    };
    if (const SuiteRounds* rounds = rounds_of(run.info, name)) {
      each_measure_at_its_round(suite, own, *rounds, take_named);
    } else {
      suite.measure(own, take_named);
    }
  }
}

std::vector<Measure> measures_of(const Run& run) {
  std::vector<Measure> measures;
  each_measure(run, [&](Measure measure) { measures.push_back(std::move(measure)); });
  return measures;
}

void set_estimate(Metric& metric, const Estimate& estimate) {
  metric.value = estimate.value;
  metric.low = estimate.interval ? std::optional(estimate.interval->low) : std::nullopt;
  metric.high = estimate.interval ? std::optional(estimate.interval->high) : std::nullopt;
  metric.clusters = estimate.clusters;
  metric.reason = estimate.reason;
  if (estimate.interval) metric.details["detectable"] = estimate.interval->detectable();
}

Estimate strict_estimate_of(const Measure& measure, IntervalScope scope) {
  const Units units = units_to_estimate(measure);
  Clustering clustering(units, scope, measure.look);
  clustering.design.least_pseudo_items = strict_pseudo_size;
  if (scope == IntervalScope::templates && !measure.impact) {
    double& least = clustering.design.least_pseudo_clusters;
    least = std::max(least, size_weighted_mean(clustering.totals(units)) / 2);
  }
  // On a scale with no bounds, a gap that few prompts carry may be as large as any two replies are apart.
  Range range = measure.range;
  if (measure.details.contains("spread")) range.is_remote = false;
  return estimate_from(measure, units, clustering, range);
}

Figure figure_of(Measure measure, const RunInfo& info) {
  const Units units = units_to_estimate(measure);
  const Clustering clustering(units, IntervalScope::templates, measure.look);
  Metric metric{.suite = measure.suite,
                .name = measure.name,
                .slice = measure.slice,
                .n = units.size(),
                .outcomes = measure.outcomes,
                .unmeasured = measure.unmeasured,
                .details = measure.details};
  if (const auto& impact = measure.impact) {
    metric.n = std::ranges::count_if(impact->rates->sets,
                                     [&](const auto& set) { return !set.second.rates[impact->group].is_empty(); });
  }
  if (const auto cases = metric.detail(cases_detail)) metric.n = static_cast<std::size_t>(*cases);
  const Estimate estimate = estimate_from(measure, units, clustering, measure.range);
  set_estimate(metric, estimate);
  if (measure.neutral) metric.details["neutral"] = *measure.neutral;
  if (const auto& interval = estimate.interval) {
    metric.details["error_within"] = is_sum(measure) ? 0 : error_within_clusters(clustering.members(units));
    if (measure.neutral) metric.details["p_value"] = p_of_neutral(measure, *interval);
    if (measure.threshold)
      metric.details["p_under_threshold"] = std::min(1.0, 2 * interval->p_below(*measure.threshold));
  }
  for (const std::string& kind : measure.judges) {
    const JudgeRecord* judge = judge_of_kind(info, kind);
    if (judge == nullptr) continue;
    metric.judges.push_back(judge->name);
    const auto is_namesake = [&](const auto& other) {
      return other.second.name == judge->name && other.second.accuracy != judge->accuracy;
    };
    if (std::ranges::any_of(info.judges, is_namesake)) metric.details[judged_for_detail + kind] = 1;
  }
  if (info.judges.contains(reader_kind) && std::ranges::any_of(measure.observations, rests_on_the_reader))
    metric.judges.push_back(info.judges.at(reader_kind).name);
  return {std::move(metric), estimate.interval, std::move(measure)};
}

std::vector<Figure> figures_of(const Run& run) {
  std::vector<Figure> figures;
  for (Measure& measure : measures_of(run)) figures.push_back(figure_of(std::move(measure), run.info));
  std::ranges::move(corrected_figures(run, figures), std::back_inserter(figures));
  return figures;
}

std::vector<Metric> metrics_of(const std::vector<Figure>& figures) {
  std::vector<Metric> metrics;
  metrics.reserve(figures.size());
  for (const Figure& figure : figures) metrics.push_back(figure.metric);
  return metrics;
}

std::vector<Metric> metrics_of(const Run& run) {
  if (has_labels(run)) return metrics_of(figures_of(run));
  std::vector<Metric> metrics;
  each_measure(run, [&](Measure measure) { metrics.push_back(figure_of(std::move(measure), run.info).metric); });
  return metrics;
}

std::vector<Exhibit> exhibits_of(const Run& run) {
  const SuiteRegistry suites = suites_of(run);
  std::vector<Exhibit> exhibits;
  for (const std::string& suite : run.info.suites) {
    std::vector<Metric> own;
    std::ranges::copy_if(run.metrics, std::back_inserter(own),
                         [&](const Metric& metric) { return metric.suite == suite; });
    Rows rows = rows_of(run.rows, suite);
    if (rows.empty()) continue;
    const auto held = sample_of(run.info, suite, rows);
    for (Metric& metric : own) metric.sample = held;
    if (const Sharding& shards = run.info.shards; shards.count > 1 && (shards.index || !shards.missing().empty())) {
      exhibits.push_back({suite, Finding{Finding::Level::caution,
                                         "These figures are of only part of the audit. Merge all its shards.", 3}});
    }
    if (const SuiteRounds* rounds = rounds_of(run.info, suite))
      exhibits.push_back({suite, stopping_finding(*rounds, rows)});
    if (const std::string& sample = tag(run.info.settings, judge_sample_setting); !sample.empty()) {
      const auto is_left_out = [&](const Row* row) {
        return row->outcome == Outcome::unjudged &&
               std::ranges::any_of(questions_for(suites.of(*row), *row), [&](const JudgeQuestion& question) {
                 return question.may_be_sampled && !row->verdicts.contains(question.name);
               });
      };
      if (std::erase_if(rows, is_left_out) > 0)
        exhibits.push_back(
            {suite, Finding{.text = fmt::format("The classifiers scored {}. The others count as unjudged.", sample)}});
    }
    if (auto finding = fast_judge_finding(run.info, own, rows)) exhibits.push_back({suite, std::move(*finding)});
    for (Finding& finding : coverage_findings(suites.named(suite), rows))
      exhibits.push_back({suite, std::move(finding)});
    for (const Exhibit& exhibit : suites.named(suite).exhibit(own, run.info)) {
      exhibits.push_back({suite, exhibit.content});
      if (const auto* plot = std::get_if<Plot>(&exhibit.content)) exhibits.push_back({suite, corrected_plot(*plot)});
    }
  }
  for (Exhibit& exhibit : exhibits) {
    if (auto* finding = std::get_if<Finding>(&exhibit.content)) allow_for_suites(*finding, run.info.suites.size());
  }
  return exhibits;
}

}  // namespace evenhand
