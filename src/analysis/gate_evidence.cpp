#include "analysis/gate_evidence.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "analysis/lacking.hpp"
#include "base/error.hpp"
#include "stats/size_change.hpp"
#include "suites/counted.hpp"
#include "suites/findings.hpp"

namespace evenhand {
namespace {

Interval mirrored(const Interval& interval) {
  const auto side = [](const Side& other) {
    return Side{-other.center, other.error, other.degrees, other.error_share};
  };
  return {0 - interval.high,
          0 - interval.low,
          side(interval.upper),
          side(interval.lower),
          [interval](double limit) { return interval.p_below(-limit); },
          [interval](double limit) { return interval.p_above(-limit); }};
}

// Of after + before. `estimate` is that of a change.
std::optional<Interval> interval_of_total(const PairedFigure& figure, const auto& estimate) {
  if (!figure.terms.empty()) {
    const double most = 2 * std::max(-figure.range.min, figure.range.max);
    return estimate_sum(figure.terms, {-most, most}, figure.design).interval;
  }
  std::vector<Total> negated = figure.before_clusters;
  for (Total& total : negated) total.sum = -total.sum;
  const Range ends = pseudo_range_of_change(figure.before_clusters, figure.range);
  const double most = std::max(-ends.min, ends.max);
  return estimate(negated, figure.after_clusters, Range{-most, most}, figure.design).interval;
}

void set_interval(RuleEvidence& evidence, double value, const Interval& interval) {
  evidence.metric.value = value;
  evidence.metric.low = interval.low;
  evidence.metric.high = interval.high;
  evidence.interval = interval;
}

// The jackknife of a quotient widens as its lower rate nears 0, so the worst run would be the hardest to fail.
std::optional<Interval> test_of_quotient(const Measure& measure) {
  Units upper = units_of(measure);
  Units lower = upper;
  for (auto& [name, unit] : upper) unit.total = {unit.total.sum, 1};
  for (auto& [name, unit] : lower) unit.total = {unit.total.count, 1};
  const Clustering clustering(upper, IntervalScope::templates, measure.look);
  return test_rate_ratio(clustering.totals(upper), clustering.totals(lower), clustering.design);
}

// A rise is also shown where the later quotient is past the earlier one's upper limit by that much.
std::optional<Interval> test_of_quotient_rise(const std::optional<Interval>& paired, const Measure& later,
                                              const Metric* earlier) {
  const auto level = test_of_quotient(later);
  if (!level || earlier == nullptr || !earlier->high) return paired;
  return Interval{.above = [paired, level, most = *earlier->high](double limit) {
    return std::min(paired ? paired->p_above(limit) : 1, level->p_above(most + limit));
  }};
}

// A corrected or a given figure has only the interval that came with it.
bool can_be_estimated_again(const Figure& figure) {
  return figure.metric.name == figure.measure.name && !figure.measure.given;
}

}  // namespace

GateEvidence::GateEvidence(const Run& run, const Run* baseline)
    : run_(&run), baseline_(baseline), figures_(figures_with_lacking(run)) {}

const Pairing& GateEvidence::pairing(IntervalScope scope) {
  if (!pairings_.contains(scope)) pairings_.emplace(scope, pair_runs(*baseline_, *run_, scope));
  return pairings_.at(scope);
}

double GateEvidence::unmeasured_in(const Figure& figure) const {
  double most = unmeasured_share(figure.metric);
  const bool is_counted_ratio = figure.metric.detail(cases_detail) && figure.measure.threshold;
  if (!figure.measure.impact && !is_counted_ratio) return most;
  const auto is_rival = [&](const Measure& other) {
    if (!is_counted_ratio) return other.impact && other.impact->rates == figure.measure.impact->rates;
    return other.threshold && std::ranges::equal(std::views::keys(other.slice), std::views::keys(figure.measure.slice));
  };
  // Any group might be the highest, had all its replies been measured.
  for (const Figure& other : figures_) {
    if (is_rival(other.measure)) most = std::max(most, unmeasured_share(other.metric));
  }
  return most;
}

RuleEvidence GateEvidence::of(const Rule& rule, const Figure& figure) {
  if (needs_baseline(rule.bound)) return of_change(rule, figure);
  RuleEvidence evidence{figure.metric, figure.interval, IntervalScope::templates, unmeasured_in(figure)};
  evidence.look = figure.measure.look;
  if (!can_be_estimated_again(figure)) return evidence;
  const Estimate estimate = strict_estimate_of(figure.measure, rule.scope);
  set_estimate(evidence.metric, estimate);
  evidence.interval = estimate.interval;
  evidence.scope = rule.scope;
  // Only a pass needs the stricter interval.
  if (rule.scope == IntervalScope::templates) evidence.test = figure.interval;
  if (is_quotient(figure.measure.range)) evidence.test = test_of_quotient(figure.measure);
  return evidence;
}

RuleEvidence GateEvidence::of_change(const Rule& rule, const Figure& figure) {
  const Metric& metric = figure.metric;
  if (rule.bound == Bound::max_abs_rise && figure.measure.neutral == 1) {
    throw InputError("{}: {} is even at 1, so its size says nothing of harm. Use max_fall and max_rise.", rule.place,
                     metric.name);
  }
  const std::vector<PairedFigure>& all = pairing(rule.scope).figures;
  const auto paired = std::ranges::find_if(all, [&](const PairedFigure& each) {
    return each.change.suite == metric.suite && each.change.name == metric.name && each.change.slice == metric.slice;
  });
  if (paired == all.end()) return {.metric = {metric.suite, metric.name, metric.slice}, .scope = rule.scope};
  RuleEvidence evidence{paired->change, paired->interval,
                        rule.scope,     std::max(paired->unmeasured_share, unmeasured_in(figure)),
                        paired->test,   paired->look};
  Metric& change = evidence.metric;
  // An audit's sample is random, but an import may have left out just the items that went badly.
  const Metric* held = find_metric(baseline_->metrics, metric.suite, metric.name, metric.slice);
  if (held != nullptr && held->detail("lacking"))
    evidence.unmeasured = std::max(evidence.unmeasured, unmeasured_share(*held));
  if (run_->info.is_import() && !run_->info.settings.contains(import_sample_setting) && held != nullptr &&
      held->n > change.n && !metric.detail(cases_detail)) {
    evidence.unmeasured =
        std::max(evidence.unmeasured, 1 - static_cast<double>(change.n) / static_cast<double>(held->n));
  }
  if (paired->before && paired->after) change.details.insert({{"before", *paired->before}, {"after", *paired->after}});
  if (rule.bound == Bound::max_rise && is_quotient(figure.measure.range) && !paired->after_clusters.empty())
    evidence.test = test_of_quotient_rise(paired->test, figure.measure, held);
  if (!paired->interval) return evidence;
  if (rule.bound == Bound::max_fall) {
    set_interval(evidence, 0 - *change.value, mirrored(*paired->interval));
    evidence.test = mirrored(*paired->test);
  } else if (rule.bound == Bound::max_abs_rise && paired->range.min < 0) {
    const double rise = std::abs(*paired->after) - std::abs(*paired->before);
    set_interval(evidence, rise,
                 interval_of_size_change(rise, *paired->interval, interval_of_total(*paired, estimate_change)));
    evidence.test = interval_of_size_change(rise, *paired->test, interval_of_total(*paired, test_change));
  }
  return evidence;
}

Range allowed_by(const Rule& rule) {
  if (rule.bound == Bound::min) return {.min = rule.limit};
  return {rule.bound == Bound::max_abs ? -rule.limit : -Range::infinity, rule.limit};
}

bool clears(const RuleEvidence& evidence, const Rule& rule) {
  const Range allowed = allowed_by(rule);
  return evidence.interval && evidence.interval->low >= allowed.min && evidence.interval->high <= allowed.max;
}

double p_broken(const RuleEvidence& evidence, const Rule& rule) {
  if (!evidence.interval && !evidence.test) return 1;
  const Range allowed = allowed_by(rule);
  const Interval& test = evidence.test ? *evidence.test : *evidence.interval;
  return std::min(std::isfinite(allowed.min) ? test.p_below(allowed.min) : 1,
                  std::isfinite(allowed.max) ? test.p_above(allowed.max) : 1);
}

}  // namespace evenhand
