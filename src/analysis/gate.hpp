#pragma once

#include <string>
#include <vector>

#include "analysis/rules.hpp"
#include "domain/run.hpp"

namespace evenhand {

// One rule against one metric.
struct Check {
  Rule rule;
  // What the limit applies to: the metric, or against a baseline its rise, fall or rise in size.
  Metric metric;
  // What the evidence shows, and what that counts as after `on_undecided`.
  Decision shown = Decision::undecided;
  Decision decision = Decision::undecided;
  // Why it did not simply pass, and what would settle it.
  std::string explanation;
  // The audit that the explanation asks for, if it is known.
  std::string command;
  // Of the interval.
  IntervalScope scope = IntervalScope::templates;
  // False for the check that stands for a rule which matches no metric.
  bool is_matched = true;
  // Whether so many replies went unmeasured that no larger sample is likely to pass it.
  bool is_far_from_measured = false;
};

struct Gate {
  Decision decision = Decision::pass;
  std::vector<Check> checks;
  std::vector<std::string> warnings;
  // Finer figures that a rule can only fail on, whose estimates are past its limit, but not surely so.
  std::vector<Check> unproven;
};

// A check passes when its 95% interval clears the limit, and fails when it is shown to be past it after Holm's
// correction over all checks. Throws InputError if a rule needs a baseline and there is none.
Gate decide_gate(const std::vector<Rule>& rules, const Run& run, const Run* baseline);

}  // namespace evenhand
