#pragma once

#include <string>

#include "analysis/gate_evidence.hpp"

namespace evenhand {

// What would decide a check that its interval leaves open.
struct GateAdvice {
  std::string text;
  // The shell command that audits with a larger sample, where one may do and its arguments are known.
  std::string command;
};

// `found` is what `evidence` gave for the rule and the figure. `checks` is how many the gate corrects for.
GateAdvice advise(const Rule& rule, const Figure& figure, const RuleEvidence& found, GateEvidence& evidence,
                  const Run& run, const Run* baseline, std::size_t checks);

}  // namespace evenhand
