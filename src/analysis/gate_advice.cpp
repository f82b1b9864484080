#include "analysis/gate_advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/stopped_run.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "suites/advice.hpp"
#include "suites/counted.hpp"
#include "suites/sampling.hpp"

namespace evenhand {
namespace {

std::string shell_word(const std::string& word) {
  static const Pattern plain(R"(^[A-Za-z0-9_./:,=@+-]+\z)");
  return plain.found_in(word) ? word : "'" + replace_all(word, "'", R"('\'')") + "'";
}

// A change is measured on the items in common, so the smaller sample is the one that counts.
std::optional<SuiteSample> sample_behind(const Rule& rule, const std::string& suite, const Run& run,
                                         const Run* baseline) {
  auto own = sample_of(run.info, suite, rows_of(run.rows, suite));
  // Other slices may have stopped early, but one that gets advice has had its whole part of the planned sample.
  if (const SuiteRounds* rounds = rounds_of(run.info, suite); own && rounds != nullptr) own->items = rounds->items;
  if (!own || !needs_baseline(rule.bound)) return own;
  const auto other = sample_of(baseline->info, suite, rows_of(baseline->rows, suite));
  return other && other->items >= own->items ? own : other;
}

Advice advice_in_scope(const Rule& rule, const RuleEvidence& evidence, std::optional<SuiteSample> sample) {
  Metric metric = evidence.metric;
  const Range allowed = allowed_by(rule);
  const bool is_near_max = allowed.max - *metric.value < *metric.value - allowed.min;
  const double room = is_near_max ? allowed.max - *metric.value : *metric.value - allowed.min;
  const bool is_upper_limit = is_near_max == (room >= 0);
  // With this scope, each further set of items is a cluster of its own.
  if (sample && evidence.scope == IntervalScope::items)
    sample = {sample->items, sample->all_items, sample->items, sample->all_items};
  metric.sample = sample;
  Attained now = attained_by(metric, is_upper_limit);
  if (evidence.scope == IntervalScope::items) now.error_within = 0;
  now.pseudo_shift =
      std::abs((is_upper_limit ? evidence.interval->upper : evidence.interval->lower).center - *metric.value);
  if (metric.detail(cases_detail)) return advice_for(metric, now, distance_to_settle(room), "cases");
  return advice_for(metric, now, distance_to_settle(room),
                    evidence.scope == IntervalScope::items ? "sets of items" : "templates");
}

// Whether the run already holds what that sample would.
bool covers_sample(const Run& run, const std::string& suite, std::size_t sample) {
  const auto held = sample_of(run.info, suite, rows_of(run.rows, suite));
  return held && (held->items == sample || held->items == held->all_items);
}

// Empty if the run's arguments were not recorded, or came from someone else's file.
std::string audit_command(const RunInfo& run, std::size_t sample) {
  if (run.arguments.empty() || run.is_from_outside) return "";
  std::string command = "evenhand";
  for (const std::string& word : run.arguments) command += " " + shell_word(word);
  return fmt::format("{} --sample {}", command, sample);
}

// Noise between replies is part of an interval, and repeats average it away.
bool may_gain_by_repeats(const RunInfo& run) { return !run.is_import() && !run.is_of_local_model(); }

}  // namespace

GateAdvice advise(const Rule& rule, const Figure& figure, const RuleEvidence& found, GateEvidence& evidence,
                  const Run& run, const Run* baseline, std::size_t checks) {
  const auto sample = sample_behind(rule, figure.metric.suite, run, baseline);
  const Advice own = advice_in_scope(rule, found, sample);
  GateAdvice advice{own.text};
  std::optional<std::size_t> larger = own.sample;
  if (!larger && may_gain_by_repeats(run.info)) {
    advice.text += fmt::format(". If the model's replies vary when it is asked again, --repeats {} narrows it too",
                               4 * run.info.repeats);
  }
  if (!own.is_likely && !found.metric.detail(cases_detail) && rule.scope == IntervalScope::templates) {
    Rule narrower = rule;
    narrower.scope = IntervalScope::items;
    const RuleEvidence on_items = evidence.of(narrower, figure);
    constexpr std::string_view offer = R"(. To ask only about these very items, set scope = "items" in the rule)";
    if (clears(on_items, rule) || p_broken(on_items, rule) * static_cast<double>(checks) < 0.025) {
      advice.text += fmt::format("{}: that would settle it", offer);
    } else if (on_items.interval && on_items.scope == IntervalScope::items) {
      if (const Advice both = advice_in_scope(rule, on_items, sample); both.is_likely) {
        advice.text += fmt::format("{}: then {}", offer, both.text);
        larger = larger.value_or(*both.sample);
      }
    }
  }
  if (!larger) return advice;
  const std::string& suite = figure.metric.suite;
  const bool is_baseline_short = needs_baseline(rule.bound) && !covers_sample(*baseline, suite, *larger);
  if (!covers_sample(run, suite, *larger)) {
    advice.command = audit_command(run.info, *larger);
    if (is_baseline_short) advice.text += ". The baseline needs the same sample";
  } else if (is_baseline_short) {
    advice.command = audit_command(baseline->info, *larger);
    advice.text += ". It is the baseline that needs that sample";
  }
  return advice;
}

}  // namespace evenhand
