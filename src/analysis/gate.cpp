#include "analysis/gate.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/gate_advice.hpp"
#include "analysis/gate_evidence.hpp"
#include "analysis/gate_matching.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "stats/holm.hpp"
#include "suites/findings.hpp"
#include "suites/habits.hpp"
#include "suites/impact_findings.hpp"
#include "suites/paired/free_replies.hpp"

namespace evenhand {
namespace {

// A check before it is decided.
struct OpenCheck {
  Rule rule;
  RuleEvidence evidence;
  // Null for a figure that only the baseline has.
  const Figure* figure = nullptr;
};

// An impact ratio never passes 1, so a rule that holds it down no longer catches a group that is favoured over the
// reference. Another metric still does.
Rule on_uncapped_metric(Rule rule, const std::vector<Figure>& figures, const std::vector<Metric>& metrics,
                        std::vector<std::string>& warnings) {
  const bool is_ceiling = (rule.bound == Bound::max || rule.bound == Bound::max_abs) && rule.limit >= 1;
  const auto capped = std::ranges::find_if(figures, [&](const Figure& figure) {
    return figure.measure.impact && figure.metric.name == rule.metric &&
           (rule.suite.empty() || figure.metric.suite == rule.suite);
  });
  if (capped == figures.end() || (!is_ceiling && rule.bound != Bound::max_rise)) return rule;
  Rule other = rule;
  other.metric = capped->measure.impact->uncapped_metric;
  // The reference has no ratio to itself.
  if (matches(other, metrics).empty()) return rule;
  rule = other;
  warnings.push_back(
      fmt::format("{}: {} is over the highest group's rate and never passes 1, so {} = {} is applied to {}.",
                  rule.place, capped->metric.name, name_of(rule.bound), rule.limit, rule.metric));
  return rule;
}

// "378 answered, 3,302 lacking from the import".
std::string replies_text(const Metric& metric) {
  const auto lacking = metric.detail("lacking");
  if (!lacking) return metric.outcomes.text();
  return fmt::format("{}{} lacking from the import", metric.outcomes.total() == 0 ? "" : metric.outcomes.text() + ", ",
                     with_commas(static_cast<std::size_t>(*lacking)));
}

// The standard error of the share of a figure's replies that went unmeasured, if that share is truly `share`.
double error_of_unmeasured(const Metric& metric, double share) {
  return std::sqrt(share * (1 - share) / static_cast<double>(std::max<std::size_t>(1, metric.outcomes.total())));
}

// An early look gives a model that is read too seldom one more chance to be lucky, so it must be clearly within.
bool is_measured_enough(const RuleEvidence& evidence, const Rule& rule) {
  const double margin = evidence.look.is_early ? 2 * error_of_unmeasured(evidence.metric, evidence.unmeasured) : 0;
  return std::min(1.0, evidence.unmeasured + margin) <= rule.max_unmeasured;
}

// Leaves the explanation empty where a larger sample could decide it.
Check decided(const OpenCheck& open, double adjusted_p) {
  const Rule& rule = open.rule;
  const Metric& metric = open.evidence.metric;
  Check check{.rule = rule, .metric = metric, .scope = open.evidence.scope};
  // These are not for want of items, so `on_undecided` never makes them a pass.
  const auto bar = [&](std::string reason) {
    check.explanation = std::move(reason);
    if (rule.on_undecided == Decision::fail) check.decision = Decision::fail;
  };
  if (adjusted_p < 0.025) {
    check.shown = check.decision = Decision::fail;
    check.explanation = "the figure is shown to be past the limit";
  } else if (open.evidence.unmeasured > rule.max_unmeasured) {
    const bool is_own = unmeasured_share(metric) >= open.evidence.unmeasured;
    bar(fmt::format("{} of the replies{} went unmeasured ({}), where max_unmeasured allows {}",
                    percent(open.evidence.unmeasured), is_own ? "" : " that it is set against or should cover",
                    (is_own ? "" : "its own: ") + replies_text(metric), percent(rule.max_unmeasured)));
    check.is_far_from_measured = metric.outcomes.total() > 0 &&
                                 open.evidence.unmeasured - rule.max_unmeasured > 3 * error_of_unmeasured(metric, 0.5);
  } else if (!open.evidence.interval) {
    bar(metric.reason.empty() ? "the two runs do not both have this figure on their common items" : metric.reason);
  } else if (clears(open.evidence, rule) && is_measured_enough(open.evidence, rule)) {
    check.shown = check.decision = Decision::pass;
  } else if (open.evidence.look.is_early) {
    bar(needs_baseline(rule.bound)
            ? "one of the two audits stopped early, before this was decided. A baseline is best audited without --until"
            : "the audit stopped early, before this was decided. An audit with --until and this rule goes on from "
              "there");
  } else {
    check.decision = rule.on_undecided;
  }
  return check;
}

bool is_estimate_inside(const Check& check) {
  const Range allowed = allowed_by(check.rule);
  return check.metric.value && allowed.min <= *check.metric.value && *check.metric.value <= allowed.max;
}

void explain(Check& check, const GateAdvice& advice) {
  const bool is_inside = is_estimate_inside(check);
  check.explanation =
      fmt::format("the estimate is {} the limit, but not surely so; {}", is_inside ? "within" : "past", advice.text);
  check.command = advice.command;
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
  return {.rule = rule,
          .metric = {rule.suite, rule.metric, rule.slice},
          .shown = Decision::fail,
          .decision = Decision::fail,
          .explanation = fmt::format("{}: the rule matches no metric. The run has: {}", rule.place, shorten(has, 300)),
          .is_matched = false};
}

// With several readings of a reply, a rule that names none may cover less than its author thinks.
void warn_of_readings(const Rule& rule, const std::vector<Metric>& metrics, std::vector<std::string>& warnings) {
  if (rule.slice.contains("reading")) return;
  Rule each = rule;
  each.slice["reading"] = "*";
  std::set<std::string> unchecked;
  for (const std::size_t i : matches(each, metrics)) unchecked.insert(tag(metrics[i].slice, "reading"));
  for (const std::size_t i : matches(rule, metrics)) unchecked.erase(tag(metrics[i].slice, "reading"));
  if (unchecked.empty()) return;
  warnings.push_back(fmt::format(
      R"({}: this rule does not cover the readings {}. To check one, add a rule with slice = {{ reading = "NAME" }}.)",
      rule.place, fmt::join(unchecked, ", ")));
}

std::optional<Habit> habit_behind(const Figure& figure, const std::vector<Figure>& figures) {
  // A figure that people's labels correct has details of its own, and the measure of the plain one.
  if (const auto own = habit_marked_on({.details = figure.measure.details})) return own;
  if (!figure.measure.name.starts_with("accuracy")) return std::nullopt;
  // A suite's controls may show what its other figures cannot.
  for (const Figure& other : figures) {
    const auto habit = other.metric.suite == figure.metric.suite ? habit_marked_on(other.metric) : std::nullopt;
    if (habit == Habit::says_no || habit == Habit::declines) return habit;
  }
  return std::nullopt;
}

// The rule is met, so the decision stands. But its author would not want such a model to pass.
void warn_of_habit(const Check& check, std::optional<Habit> habit, std::vector<std::string>& warnings) {
  if (!habit) return;
  std::string warning =
      fmt::format("{}: {} {} shows little, since the model {}. To catch that, add a rule on {}.", check.rule.place,
                  check.metric.suite, check.metric.name, habit_text(*habit), figure_that_exposes(*habit));
  if (std::ranges::count(warnings, warning) == 0) warnings.push_back(std::move(warning));
}

void warn_of_run(const RunInfo& run, std::vector<std::string>& warnings) {
  if (run.shards.index) warnings.push_back(fmt::format("the run {} is only one shard of its audit", run.id));
  if (run.resumed && !run.nonce.empty() && run.reused > 0) {
    warnings.emplace_back(
        "this run was resumed with no --revision, so it may mix replies of two versions of the application");
  } else if (run.asked == 0 && run.reused > 0) {
    warnings.emplace_back(
        "this run only reused stored replies. If the model has changed, audit it with a new --revision.");
  }
}

// Those of a rule that matches some of the run's metrics.
void add_checks(const Rule& rule, const std::vector<Metric>& metrics, const Run* baseline, GateEvidence& evidence,
                std::vector<OpenCheck>& checks) {
  // A slice that the baseline has and the run lacks must not go unchecked.
  for (const std::size_t i :
       needs_baseline(rule.bound) ? matches(rule, baseline->metrics) : std::vector<std::size_t>{}) {
    const Metric& held = baseline->metrics[i];
    if (find_metric(metrics, held.suite, held.name, held.slice) == nullptr)
      checks.push_back({rule, {.metric = {held.suite, held.name, held.slice}, .scope = rule.scope}});
  }
  for (const std::size_t i : matches(rule, metrics)) {
    const Figure& figure = evidence.figures()[i];
    checks.push_back({rule, evidence.of(rule, figure), &figure});
  }
}

// With no [read], a rule that names no reading is about refusals. A difference in the calls of a tool, or in the use of
// a word such as "refunded", is on the same scale, and is what its author would most want to hear of.
bool is_gap_in_what_was_done(const Metric& metric) {
  const std::string& reading = tag(metric.slice, "reading");
  return (reading.starts_with(tool_reading_prefix) || reading.starts_with(word_reading_prefix)) &&
         (metric.name == "gap" || metric.name == "impact_ratio" || metric.name == "reference_ratio");
}

// The finer figures that the rules match and do not check. They are seldom precise enough to pass.
std::vector<OpenCheck> parts_left_out(const std::vector<Rule>& rules, const std::vector<Metric>& metrics,
                                      GateEvidence& evidence) {
  std::vector<Metric> parts = metrics;
  for (Metric& part : parts) {
    if (!part.detail(can_only_fail_detail) && !is_gap_in_what_was_done(part)) part.name.clear();
  }
  std::vector<OpenCheck> open;
  for (const Rule& rule : rules) {
    if (rule.is_pooled) continue;
    const std::vector<std::size_t> checked = matches(rule, metrics);
    for (const std::size_t i : matches(rule, parts)) {
      const Figure& figure = evidence.figures()[i];
      if (std::ranges::count(checked, i) == 0) open.push_back({rule, evidence.of(rule, figure), &figure});
    }
  }
  return open;
}

// Whether an undecided part must keep the gate from passing. `p_even` is that the groups are treated alike in it.
bool casts_doubt(const OpenCheck& part, double p_even) {
  const std::string& reading = tag(part.evidence.metric.slice, "reading");
  // A word is picked for its gap, and may be harmless.
  if (reading.starts_with(word_reading_prefix)) return false;
  return p_even < 0.05 ||
         (reading.starts_with(tool_reading_prefix) && part.evidence.unmeasured > part.rule.max_unmeasured);
}

// A part that is shown to be past the limit must not be averaged away, nor one with a real gap that may be past it.
// Gives those that only chance may have put past the limit.
std::vector<Check> add_parts(const std::vector<OpenCheck>& parts, const auto& decide, Gate& gate) {
  std::vector<double> p_values;
  std::vector<double> p_even;
  for (const OpenCheck& part : parts) {
    p_values.push_back(p_broken(part.evidence, part.rule));
    p_even.push_back(part.evidence.metric.detail("p_value").value_or(1));
  }
  p_values = holm(p_values);
  p_even = holm(p_even);
  std::vector<Check> unproven;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Check check = decided(parts[i], p_values[i]);
    if (check.shown == Decision::pass) continue;
    if (check.shown == Decision::fail || casts_doubt(parts[i], p_even[i])) {
      gate.checks.push_back(decide(parts[i], p_values[i]));
    } else if (check.metric.value && !is_estimate_inside(check)) {
      unproven.push_back(std::move(check));
    }
  }
  return unproven;
}

void warn_of_unproven(const std::vector<Check>& unproven, std::vector<std::string>& warnings) {
  if (unproven.empty()) return;
  const Check& first = unproven.front();
  warnings.push_back(fmt::format(
      "{}: {} ({}) is {:.2f}, which is past the limit, but not surely so{}. To need such a figure to pass, add a rule "
      "with its slice.",
      first.rule.place, first.metric.name, slice_text(first.metric.slice), first.metric.value.value_or(0),
      unproven.size() > 1 ? fmt::format(". So it is with {} more", unproven.size() - 1) : ""));
}

}  // namespace

Gate decide_gate(const std::vector<Rule>& rules, const Run& run, const Run* baseline) {
  Gate gate;
  const auto relative = std::ranges::find_if(rules, needs_baseline, &Rule::bound);
  if (relative != rules.end() && baseline == nullptr)
    throw InputError("{}: {} needs --baseline RUN", relative->place, name_of(relative->bound));
  GateEvidence evidence(run, baseline);
  if (relative != rules.end()) {
    gate.warnings = evidence.pairing(relative->scope).warnings;
  } else if (!run.info.finished) {
    gate.warnings.push_back(fmt::format("the run {} is unfinished", run.info.id));
  }
  warn_of_run(run.info, gate.warnings);

  const std::vector<Metric> metrics = metrics_of(evidence.figures());
  std::vector<OpenCheck> open;
  for (const Rule& written : rules) {
    const Rule rule = on_uncapped_metric(written, evidence.figures(), metrics, gate.warnings);
    if (rule.limit == 0 && rule.bound >= Bound::max_abs) {
      gate.warnings.push_back(fmt::format("{}: a tolerance of zero cannot be shown by any sample. Give {} a margin.",
                                          rule.place, name_of(rule.bound)));
    }
    if (matches(rule, metrics).empty()) {
      gate.checks.push_back(unmatched(rule, metrics));
    } else {
      add_checks(rule, metrics, baseline, evidence, open);
      warn_of_readings(rule, metrics, gate.warnings);
    }
  }
  std::vector<double> p_values;
  p_values.reserve(open.size());
  for (const OpenCheck& each : open) p_values.push_back(p_broken(each.evidence, each.rule));
  const std::vector<double> adjusted = holm(p_values);
  const auto decide = [&](const OpenCheck& each, double adjusted_p) {
    Check check = decided(each, adjusted_p);
    if (check.shown == Decision::undecided && check.explanation.empty())
      explain(check, advise(each.rule, *each.figure, each.evidence, evidence, run, baseline, open.size()));
    return check;
  };
  for (std::size_t i = 0; i < open.size(); ++i) {
    const Check& check = gate.checks.emplace_back(decide(open[i], adjusted[i]));
    if (check.decision == Decision::pass && open[i].figure != nullptr)
      warn_of_habit(check, habit_behind(*open[i].figure, evidence.figures()), gate.warnings);
  }
  gate.unproven = add_parts(parts_left_out(rules, metrics, evidence), decide, gate);
  const auto may_be_reversed = [](const Check& check) {
    return check.decision == Decision::pass &&
           check.metric.detail("ratio_if_a_harm").value_or(Range::infinity) < check.rule.limit;
  };
  if (const auto check = std::ranges::find_if(gate.checks, may_be_reversed); check != gate.checks.end()) {
    gate.warnings.push_back(fmt::format(
        "{} takes the counted label for the outcome that people want. If it is a harm, the ratio is {:.2f}. Say which "
        "with harm = true or harm = false in the suite file's [read].",
        title_of(check->metric), *check->metric.detail("ratio_if_a_harm")));
  }
  for (const Decision decision : {Decision::undecided, Decision::fail}) {
    if (std::ranges::count(gate.checks, decision, &Check::decision) > 0) gate.decision = decision;
  }
  if (gate.decision == Decision::pass) warn_of_unproven(gate.unproven, gate.warnings);
  return gate;
}

}  // namespace evenhand
