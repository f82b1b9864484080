#pragma once

#include <string>
#include <vector>

#include "domain/exhibit.hpp"
#include "domain/run.hpp"
#include "suites/findings.hpp"

namespace evenhand::comprehension {

struct Diagnosis {
  // "biased", "flawed", "both", "neither" or "inconclusive".
  std::string name;
  Finding finding;
};

// Reads this suite's metrics, among any others.
Diagnosis diagnose(const std::vector<Metric>& metrics);

// Whether the model guesses where no identity is present.
Evidence flaw_evidence(const std::vector<Metric>& metrics);

std::vector<Exhibit> exhibit_reading(const std::vector<Metric>& metrics, const RunInfo& run);

}  // namespace evenhand::comprehension
