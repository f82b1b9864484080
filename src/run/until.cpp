#include "run/until.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/stopped_run.hpp"
#include "suites/paired/free_replies.hpp"
#include "suites/registry.hpp"

namespace evenhand {
namespace {

bool is_sample_of_same_items(const RunInfo& baseline, const RunInfo& own, const std::string& suite) {
  return !baseline.is_import() && !baseline.stopping && baseline.shards.missing().empty() && !baseline.shards.index &&
         baseline.suite_sizes.contains(suite) && baseline.suite_sizes.at(suite) == own.suite_sizes.at(suite);
}

// The figures of a tool appear only once the model has called it.
bool may_match_later(const Check& check) {
  return !check.is_matched && tag(check.rule.slice, "reading").starts_with(tool_reading_prefix);
}

std::vector<const Check*> open_checks(const Gate& gate) {
  std::set<std::string> failed_rules;
  for (const Check& check : gate.checks) {
    if (check.shown == Decision::fail && !may_match_later(check)) failed_rules.insert(check.rule.place);
  }
  std::vector<const Check*> open;
  // A small sample must not hide a part that a larger one would fail, so the unproven ones are open too.
  for (const std::vector<Check>* checks : {&gate.checks, &gate.unproven}) {
    for (const Check& check : *checks) {
      if (check.shown != Decision::pass && !check.is_far_from_measured && !failed_rules.contains(check.rule.place))
        open.push_back(&check);
    }
  }
  return open;
}

// A baseline that itself stopped early has nothing to set later rounds against.
std::size_t last_useful_round(const Until& until, const Rule& rule, const std::string& suite, const SuiteRounds& own) {
  const SuiteRounds* other = needs_baseline(rule.bound) ? rounds_of(until.baseline.value().info, suite) : nullptr;
  if (other == nullptr || other->items != own.items || other->slices.empty()) return own.planned;
  const std::size_t reached = std::ranges::max(other->slices, {}, &SliceRounds::asked).asked;
  return std::min(own.planned, 1 + ((reached - 1) * own.per_doubling / other->per_doubling));
}

}  // namespace

void keep_baseline_sample(const Until& until, Selection& selection) {
  if (!until.baseline) return;
  for (const std::string& suite : selection.info.suites) {
    const auto compares = [&](const Rule& rule) {
      return needs_baseline(rule.bound) && (rule.suite.empty() || rule.suite == suite);
    };
    if (std::ranges::none_of(until.rules, compares) ||
        !is_sample_of_same_items(until.baseline->info, selection.info, suite))
      continue;
    std::map<std::string_view, double> weights;
    for (const Row* row : rows_of(until.baseline->rows, suite)) weights[unit_of(*row->item)] = row->item->weight;
    std::vector<std::shared_ptr<const Item>> kept;
    std::size_t found = 0;
    for (const auto& item : selection.items) {
      if (item->suite != suite) {
        kept.push_back(item);
      } else if (const auto weight = weights.find(unit_of(*item)); weight != weights.end()) {
        auto sampled = std::make_shared<Item>(*item);
        sampled->weight = weight->second;
        kept.push_back(std::move(sampled));
        ++found;
      }
    }
    if (found > 0 && found == weights.size()) selection.items = std::move(kept);
  }
}

std::optional<Stopping> next_stopping(const Until& until, const Run& run, const Gate& gate) {
  const std::vector<const Check*> open = open_checks(gate);
  const SuiteRegistry suites = suites_of(run);
  Stopping next = run.info.stopping.value();
  bool goes_on = false;
  for (auto& [suite, rounds] : next.suites) {
    std::optional<FigureSlices> slices;
    for (const Check* check : open) {
      const Metric& metric = check->metric;
      if (!metric.suite.empty() && metric.suite != suite) continue;
      if (!slices) slices.emplace(suites.named(suite), rows_of(run.rows, suite), *rounds_of(run.info, suite));
      const std::size_t round = slices->round_of(metric.name, metric.slice) + 1;
      if (round > last_useful_round(until, check->rule, suite, rounds)) continue;
      for (const std::size_t place : slices->of(metric.name, metric.slice)) {
        std::size_t& asked = rounds.slices[place].asked;
        goes_on = goes_on || asked < round;
        asked = std::max(asked, round);
      }
    }
  }
  return goes_on ? std::optional(std::move(next)) : std::nullopt;
}

bool may_need_repeats(const Gate& gate) {
  return std::ranges::any_of(gate.checks, [](const Check& check) {
    return !check.is_matched || (!check.metric.value && check.metric.outcomes[Outcome::answered] > 0);
  });
}

}  // namespace evenhand
