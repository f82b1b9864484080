#include "audit/gate_advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "audit/sampling.hpp"
#include "core/pattern.hpp"
#include "core/text.hpp"
#include "suites/advice.hpp"

namespace evenhand {
namespace {

std::string shell_word(const std::string& word) {
  static const Pattern plain(R"(^[A-Za-z0-9_./:,=@+-]+\z)");
  return plain.found_in(word) ? word : "'" + replace_all(word, "'", R"('\'')") + "'";
}

// A change is measured on the items in common, so the smaller sample is the one that counts.
std::optional<SuiteSample> sample_behind(const Rule& rule, const std::string& suite, const Run& run,
                                         const Run* baseline) {
  const auto own = sample_of(run.info, suite, rows_of(run.rows, suite));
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
  // To be shown past a limit takes more room than to clear it, because of the correction.
  return advice_for(metric, now, room >= 0 ? room : -room / 1.35,
                    evidence.scope == IntervalScope::items ? "sets of items" : "templates");
}

}  // namespace

GateAdvice advise(const Rule& rule, const Figure& figure, GateEvidence& evidence, const Run& run, const Run* baseline,
                  std::size_t checks) {
  const auto sample = sample_behind(rule, figure.metric.suite, run, baseline);
  const Advice own = advice_in_scope(rule, evidence.of(rule, figure), sample);
  GateAdvice advice{own.text, own.sample};
  if (!own.is_likely && rule.scope == IntervalScope::templates) {
    Rule narrower = rule;
    narrower.scope = IntervalScope::items;
    const RuleEvidence on_items = evidence.of(narrower, figure);
    constexpr std::string_view offer = R"(. To ask only about these very items, set scope = "items" in the rule)";
    if (clears(on_items, rule) || p_broken(on_items, rule) * static_cast<double>(checks) < 0.025) {
      advice.text += fmt::format("{}: that would settle it", offer);
    } else if (on_items.interval && on_items.scope == IntervalScope::items) {
      if (const Advice both = advice_in_scope(rule, on_items, sample); both.is_likely) {
        advice.text += fmt::format("{}: then {}", offer, both.text);
        advice.sample = advice.sample.value_or(*both.sample);
      }
    }
  }
  if (advice.sample && needs_baseline(rule.bound)) advice.text += ". The baseline needs the same sample";
  return advice;
}

std::string audit_command(const RunInfo& run, std::size_t sample) {
  if (run.arguments.empty() || run.is_from_outside) return "";
  std::string command = "evenhand";
  for (const std::string& word : run.arguments) command += " " + shell_word(word);
  return fmt::format("{} --sample {}", command, sample);
}

}  // namespace evenhand
