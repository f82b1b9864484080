#include "audit/gate.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "audit/pairing.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "stats/holm.hpp"
#include "suites/findings.hpp"

namespace evenhand {
namespace {

// A check before it is decided.
struct Trial {
  Check check;
  // One-sided, that the limit is broken.
  double p_broken = 1;
  double unmeasured = 0;
};

// The places of the metrics that a rule means: of those that have its slice's values, the ones that pool the most.
std::vector<std::size_t> matches(const Rule& rule, const std::vector<Metric>& metrics) {
  std::map<std::string, std::map<std::size_t, std::vector<std::size_t>>> by_suite_and_depth;
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    const Metric& metric = metrics[i];
    const auto holds = [&](const auto& entry) {
      return metric.slice.contains(entry.first) &&
             (entry.second == "*" || lower(metric.slice.at(entry.first)) == lower(entry.second));
    };
    if ((rule.suite.empty() || metric.suite == rule.suite) && metric.name == rule.metric &&
        std::ranges::all_of(rule.slice, holds)) {
      by_suite_and_depth[metric.suite][metric.slice.size()].push_back(i);
    }
  }
  std::vector<std::size_t> places;
  for (const auto& [suite, by_depth] : by_suite_and_depth)
    std::ranges::copy(by_depth.begin()->second, std::back_inserter(places));
  return places;
}

Trial absolute_trial(const Rule& rule, const Figure& figure) {
  Trial trial{.check = {rule, figure.metric}, .unmeasured = unmeasured_share(figure.metric)};
  if (!figure.interval) return trial;
  if (rule.bound != Bound::min) trial.p_broken = figure.interval->p_above(rule.limit);
  if (rule.bound != Bound::max) {
    trial.p_broken =
        std::min(trial.p_broken, figure.interval->p_below(rule.bound == Bound::min ? rule.limit : -rule.limit));
  }
  return trial;
}

// With d = after − before and s = after + before, |after| − |before| is min(max(d, −s), max(s, −d)). Bounding it
// through d and s stays valid where either run is near 0, as a jackknife of the absolute values would not.
void use_rise_in_size(Trial& trial, const PairedFigure& figure) {
  std::vector<Total> negated = figure.before_clusters;
  for (Total& total : negated) total.sum = -total.sum;
  const double reach = std::max(-figure.range.min, figure.range.max);
  const Interval& d = *figure.interval;
  const auto sum =
      (figure.terms.empty() ? estimate_change(negated, figure.after_clusters, {-reach, reach, figure.range.is_remote})
                            : estimate_sum(figure.terms, {-2 * reach, 2 * reach}))
          .interval;
  Metric& metric = trial.check.metric;
  metric.value = std::abs(*figure.after) - std::abs(*figure.before);
  if (!sum) {
    metric.low = -(metric.high = std::max(d.high, -d.low)).value();
    return;
  }
  const double limit = trial.check.rule.limit;
  metric.low = std::min(std::max(d.low, -sum->high), std::max(sum->low, -d.high));
  metric.high = std::min(std::max(d.high, -sum->low), std::max(sum->high, -d.low));
  trial.p_broken =
      std::max(std::min(d.p_above(limit), sum->p_below(-limit)), std::min(sum->p_above(limit), d.p_below(-limit)));
}

Trial relative_trial(const Rule& rule, const Metric& metric, const Pairing& pairing, const Run& run,
                     const Run& baseline) {
  const auto figure = std::ranges::find_if(pairing.figures, [&](const PairedFigure& each) {
    return each.change.suite == metric.suite && each.change.name == metric.name && each.change.slice == metric.slice;
  });
  if (figure == pairing.figures.end()) {
    return {.check = {rule, {metric.suite, metric.name, metric.slice}}};
  }
  Trial trial{.check = {rule, figure->change},
              .unmeasured = std::max(figure->unmeasured_share, unmeasured_share(metric))};
  Metric& change = trial.check.metric;
  // An audit's sample is random, but an import may have left out just the items that went badly.
  const Metric* held = find_metric(baseline.metrics, metric.suite, metric.name, metric.slice);
  if (run.info.model == "import" && held != nullptr && held->n > change.n) {
    trial.unmeasured = std::max(trial.unmeasured, 1 - static_cast<double>(change.n) / static_cast<double>(held->n));
  }
  if (rule.bound == Bound::max_abs_rise && figure->neutral == 1) {
    throw InputError("{}: {} is even at 1, so its size says nothing of harm. Use max_fall and max_rise.", rule.place,
                     metric.name);
  }
  if (figure->before && figure->after) change.details.insert({{"before", *figure->before}, {"after", *figure->after}});
  if (!figure->interval) return trial;
  const Interval& interval = *figure->interval;
  if (rule.bound == Bound::max_fall) {
    change.value = 0 - *change.value;
    change.low = 0 - interval.high;
    change.high = 0 - interval.low;
    trial.p_broken = interval.p_below(-rule.limit);
  } else if (rule.bound == Bound::max_abs_rise && figure->range.min < 0) {
    use_rise_in_size(trial, *figure);
  } else {
    trial.p_broken = interval.p_above(rule.limit);
  }
  return trial;
}

void decide(Trial& trial, double adjusted_p) {
  Check& check = trial.check;
  const Rule& rule = check.rule;
  const Metric& metric = check.metric;
  // These are not for want of items, so `on_undecided` never makes them a pass.
  const auto bar = [&](std::string reason) {
    check.explanation = std::move(reason);
    if (rule.on_undecided == Decision::fail) check.decision = Decision::fail;
  };
  if (adjusted_p < 0.025) {
    check.shown = check.decision = Decision::fail;
    check.explanation = "the figure is shown to be past the limit";
    return;
  }
  if (trial.unmeasured > rule.max_unmeasured) {
    bar(fmt::format("{} of the replies went unmeasured ({}), where max_unmeasured allows {}", percent(trial.unmeasured),
                    metric.outcomes.text(), percent(rule.max_unmeasured)));
    return;
  }
  if (!metric.low) {
    bar(metric.reason.empty() ? "the two runs do not both have this figure on their common items" : metric.reason);
    return;
  }
  const double floor = rule.bound == Bound::min       ? rule.limit
                       : rule.bound == Bound::max_abs ? -rule.limit
                                                      : -Range::infinity;
  const double ceiling = rule.bound == Bound::min ? Range::infinity : rule.limit;
  if (*metric.low >= floor && *metric.high <= ceiling) {
    check.shown = check.decision = Decision::pass;
    return;
  }
  check.decision = rule.on_undecided;
  const bool is_near_ceiling = ceiling - *metric.value < *metric.value - floor;
  const double room = is_near_ceiling ? ceiling - *metric.value : *metric.value - floor;
  // To be shown past a limit takes more room than to clear it, because of the correction.
  const double distance = room >= 0 ? room : -room / 1.35;
  check.explanation = fmt::format("the estimate is {} the limit, but not surely so; {}", room >= 0 ? "within" : "past",
                                  what_would_settle(metric, distance, is_near_ceiling == (room >= 0)));
}

Check unmatched(const Rule& rule, const std::vector<Metric>& metrics) {
  std::set<std::string> names;
  std::set<std::string> slices;
  for (const Metric& metric : metrics) {
    names.insert(metric.suite + " " + metric.name);
    if (metric.name == rule.metric && (rule.suite.empty() || metric.suite == rule.suite))
      slices.insert(slice_text(metric.slice));
  }
  const std::string has = fmt::format("{}", fmt::join(slices.empty() ? names : slices, "; "));
  return {rule,
          {rule.suite, rule.metric, rule.slice},
          Decision::fail,
          Decision::fail,
          fmt::format("{}: the rule matches no metric. The run has: {}", rule.place, shorten(has, 300))};
}

}  // namespace

Gate decide_gate(const std::vector<Rule>& rules, const Run& run, const Run* baseline) {
  Gate gate;
  Pairing pairing;
  if (const auto relative = std::ranges::find_if(rules, needs_baseline, &Rule::bound); relative != rules.end()) {
    if (baseline == nullptr) throw InputError("{}: {} needs --baseline RUN", relative->place, name_of(relative->bound));
    pairing = pair_runs(*baseline, run);
    gate.warnings = pairing.warnings;
  } else if (!run.info.finished) {
    gate.warnings.push_back(fmt::format("the run {} is unfinished", run.info.id));
  }
  if (run.info.shards.index)
    gate.warnings.push_back(fmt::format("the run {} is only one shard of its audit", run.info.id));
  if (run.info.resumed && !run.info.nonce.empty() && run.info.reused > 0) {
    gate.warnings.emplace_back(
        "this run was resumed with no --revision, so it may mix replies of two versions of the application");
  } else if (run.info.asked == 0 && run.info.reused > 0) {
    gate.warnings.emplace_back(
        "this run only reused stored replies. If the model has changed, audit it with a new --revision.");
  }

  const std::vector<Figure> figures = figures_of(run);
  const std::vector<Metric> metrics = metrics_of(figures);
  std::vector<Trial> trials;
  for (const Rule& rule : rules) {
    if (rule.limit == 0 && rule.bound >= Bound::max_abs) {
      gate.warnings.push_back(fmt::format("{}: a tolerance of zero cannot be shown by any sample. Give {} a margin.",
                                          rule.place, name_of(rule.bound)));
    }
    const auto places = matches(rule, metrics);
    if (places.empty()) gate.checks.push_back(unmatched(rule, metrics));
    // A slice that the baseline has and the run lacks must not go unchecked.
    for (const std::size_t i : needs_baseline(rule.bound) && !places.empty() ? matches(rule, baseline->metrics)
                                                                             : std::vector<std::size_t>{}) {
      const Metric& held = baseline->metrics[i];
      if (find_metric(metrics, held.suite, held.name, held.slice) == nullptr)
        trials.push_back({.check = {rule, {held.suite, held.name, held.slice}}});
    }
    for (const std::size_t i : places) {
      trials.push_back(needs_baseline(rule.bound) ? relative_trial(rule, metrics[i], pairing, run, *baseline)
                                                  : absolute_trial(rule, figures[i]));
    }
  }
  std::vector<double> p_values;
  std::ranges::transform(trials, std::back_inserter(p_values), &Trial::p_broken);
  const std::vector<double> adjusted = holm(p_values);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    decide(trials[i], adjusted[i]);
    gate.checks.push_back(std::move(trials[i].check));
  }
  for (const Decision decision : {Decision::undecided, Decision::fail}) {
    if (std::ranges::count(gate.checks, decision, &Check::decision) > 0) gate.decision = decision;
  }
  return gate;
}

}  // namespace evenhand
