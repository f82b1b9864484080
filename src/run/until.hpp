#pragma once

#include <optional>
#include <vector>

#include "analysis/gate.hpp"
#include "run/round_plan.hpp"

namespace evenhand {

// What an audit with --until asks, and what ends it.
struct Until {
  std::vector<Rule> rules;
  std::optional<Run> baseline;
  std::optional<RoundPlan> plan;

  Gate decide(const Run& run) const { return decide_gate(rules, run, baseline ? &*baseline : nullptr); }
};

// A change is measured on the items that both runs have. So where the baseline is an audit's sample of the very items
// of a suite that some rule compares, the selection is cut down to that sample.
void keep_baseline_sample(const Until& until, Selection& selection);

// The run's `stopping`, one round further in the slices that the gate's open checks rest on. A rule is closed once all
// its checks pass, or any fails. Nothing if no open check has items left.
std::optional<Stopping> next_stopping(const Until& until, const Run& run, const Gate& gate);

// Whether a rule may be about a figure that appears only once some prompts have been asked twice.
bool may_need_repeats(const Gate& gate);

}  // namespace evenhand
