#pragma once

#include <optional>
#include <string>

#include "audit/gate_evidence.hpp"

namespace evenhand {

// What would decide a check that its interval leaves open.
struct GateAdvice {
  std::string text;
  // The --sample to audit with, where a larger one may do.
  std::optional<std::size_t> sample;
};

// `checks` is how many the gate corrects for.
GateAdvice advise(const Rule& rule, const Figure& figure, GateEvidence& evidence, const Run& run, const Run* baseline,
                  std::size_t checks);

// The shell command that repeats the run's audit with another sample. Empty if its arguments were not recorded, or
// came from someone else's file.
std::string audit_command(const RunInfo& run, std::size_t sample);

}  // namespace evenhand
