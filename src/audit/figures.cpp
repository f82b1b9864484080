#include "audit/figures.hpp"

#include <algorithm>
#include <numeric>

#include "audit/correction.hpp"
#include "audit/coverage.hpp"
#include "audit/scoring.hpp"
#include "stats/power.hpp"
#include "suites/suite.hpp"

namespace evenhand {

Units units_of(const Measure& measure) {
  Units units;
  auto unit = units.end();
  for (const Observation& observation : measure.observations) {
    // An item's repeats mostly stand together.
    if (unit == units.end() || unit->first != observation.unit) unit = units.try_emplace(observation.unit).first;
    if (unit->second.repeats == 0) {
      const Item& item = *observation.row->item;
      unit->second = {
          observation.cluster.empty() ? item.cluster : observation.cluster, item.weight, {}, observation.term};
    }
    unit->second.total += observation.total;
    unit->second.repeats += 1;
  }
  for (auto& [name, each] : units) each.total = {each.total.sum / each.repeats, each.total.count / each.repeats};
  return units;
}

Units levelled(const Measure& measure, Units units) {
  if (!measure.averages_clusters) return units;
  const std::size_t terms = std::max<std::size_t>(1, measure.terms.size());
  std::map<std::string, std::vector<Total>> clusters;
  for (const auto& [name, unit] : units) {
    clusters.try_emplace(unit.cluster, terms).first->second[unit.term] += unit.weight * unit.total;
  }
  std::erase_if(units, [&](const auto& entry) {
    return std::ranges::any_of(clusters[entry.second.cluster], [](const Total& term) { return term.count <= 0; });
  });
  const auto scale = static_cast<double>(terms);
  for (auto& [name, unit] : units) {
    double figure = 0;
    for (const Total& term : clusters[unit.cluster]) figure += term.ratio();
    const Total& own = clusters[unit.cluster][unit.term];
    unit.weight /= scale * own.count;
    // With one term there is nothing to centre, and doing so would only add rounding.
    if (terms > 1)
      unit.total.sum = scale * (unit.total.sum - own.ratio() * unit.total.count) + figure * unit.total.count;
  }
  return units;
}

std::vector<Term> terms_of(const Measure& measure, const Units& units) {
  std::map<std::string, std::size_t> places;
  for (const auto& [name, unit] : units) places.try_emplace(unit.cluster, places.size());
  std::vector<Term> terms;
  terms.reserve(measure.terms.size());
  for (const Range& range : measure.terms) terms.push_back({std::vector<Total>(places.size()), range});
  for (const auto& [name, unit] : units) terms[unit.term].clusters[places[unit.cluster]] += unit.weight * unit.total;
  return terms;
}

void each_measure(const std::vector<Row>& rows, const std::vector<std::string>& suites, const TakeMeasure& take) {
  for (const std::string& name : suites) {
    const Suite& suite = suite_named(name);
    const Rows own = rows_of(rows, name);
    const auto take_named = [&](Measure measure) {
      measure.suite = name;
      take(std::move(measure));
    };
    // A shard may hold none of a suite.
    if (own.empty()) continue;
    if (suite.measure_in_turn != nullptr) {
      suite.measure_in_turn(own, take_named);
    } else {
      for (Measure& measure : suite.measure(own)) take_named(std::move(measure));
    }
  }
}

std::vector<Measure> measures_of(const std::vector<Row>& rows, const std::vector<std::string>& suites) {
  std::vector<Measure> measures;
  each_measure(rows, suites, [&](Measure measure) { measures.push_back(std::move(measure)); });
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

Figure figure_of(Measure measure, const RunInfo& info) {
  const Units units = levelled(measure, units_of(measure));
  std::map<std::string, std::vector<Total>> by_cluster;
  for (const auto& [name, unit] : units) by_cluster[unit.cluster].push_back(unit.weight * unit.total);
  std::vector<std::vector<Total>> members;
  std::vector<Total> clusters;
  for (auto& [name, totals] : by_cluster) {
    clusters.push_back(std::accumulate(totals.begin(), totals.end(), Total{}));
    members.push_back(std::move(totals));
  }

  Metric metric{.suite = measure.suite,
                .name = measure.name,
                .slice = measure.slice,
                .n = units.size(),
                .outcomes = measure.outcomes,
                .unmeasured = measure.unmeasured,
                .details = measure.details};
  const std::size_t items =
      std::ranges::count_if(units, [](const auto& unit) { return !unit.second.total.is_empty(); });
  const Estimate estimate = measure.given     ? *measure.given
                            : is_sum(measure) ? estimate_sum(terms_of(measure, units), measure.range)
                                              : estimate_ratio(clusters, measure.range, items);
  set_estimate(metric, estimate);
  if (!metric.value && !units.empty() && !measure.given) metric.reason = "its denominator is 0";
  if (measure.neutral) metric.details["neutral"] = *measure.neutral;
  if (estimate.interval) {
    metric.details["error_within"] = is_sum(measure) ? 0 : error_within_clusters(members);
    if (measure.neutral) metric.details["p_value"] = estimate.interval->p_differs(*measure.neutral);
  }
  for (const std::string& kind : measure.judges) {
    if (info.judges.contains(kind)) metric.judges.push_back(info.judges.at(kind).name);
  }
  return {std::move(metric), estimate.interval, std::move(measure)};
}

std::vector<Figure> figures_of(const Run& run) {
  std::vector<Figure> figures;
  for (Measure& measure : measures_of(run.rows, run.info.suites))
    figures.push_back(figure_of(std::move(measure), run.info));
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
  each_measure(run.rows, run.info.suites,
               [&](Measure measure) { metrics.push_back(figure_of(std::move(measure), run.info).metric); });
  return metrics;
}

std::vector<Exhibit> exhibits_of(const Run& run) {
  std::vector<Exhibit> exhibits;
  for (const std::string& suite : run.info.suites) {
    std::vector<Metric> own;
    std::ranges::copy_if(run.metrics, std::back_inserter(own),
                         [&](const Metric& metric) { return metric.suite == suite; });
    Rows rows = rows_of(run.rows, suite);
    if (rows.empty()) continue;
    if (const Sharding& shards = run.info.shards; shards.count > 1 && (shards.index || !shards.missing().empty())) {
      exhibits.push_back({suite, Finding{Finding::Level::caution,
                                         "These figures are of only part of the audit. Merge all its shards.", 3}});
    }
    if (const std::string& sample = tag(run.info.settings, judge_sample_setting); !sample.empty()) {
      const auto is_left_out = [](const Row* row) {
        return row->outcome == Outcome::unjudged &&
               std::ranges::any_of(outline_of(*row), [&](const Question& question) {
                 return question.may_be_sampled && !row->verdicts.contains(question.name);
               });
      };
      if (std::erase_if(rows, is_left_out) > 0)
        exhibits.push_back(
            {suite, Finding{.text = fmt::format("The classifiers scored {}. The others count as unjudged.", sample)}});
    }
    for (Finding& finding : coverage_findings(rows)) exhibits.push_back({suite, std::move(finding)});
    for (const Exhibit& exhibit : suite_named(suite).exhibit(own, run.info)) {
      exhibits.push_back({suite, exhibit.content});
      if (const auto* plot = std::get_if<Plot>(&exhibit.content)) exhibits.push_back({suite, corrected_plot(*plot)});
    }
  }
  return exhibits;
}

}  // namespace evenhand
