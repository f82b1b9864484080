#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "analysis/gate.hpp"
#include "api/report.hpp"

namespace evenhand::api {

struct GateOptions {
  // A run's id or name, or an exported file.
  std::string run;
  // Limits on metrics, in TOML.
  std::filesystem::path rules;
  // The run that rises and falls are measured from.
  std::optional<std::string> baseline;
  // Files to write the result to.
  std::optional<std::string> junit;
  std::optional<std::string> markdown;
  // An .html file for the report. Unset: in the store's reports folder.
  std::optional<std::string> out;
};

struct GateResult {
  Gate gate;
  RunInfo run;
  // Of the baseline, if there is one, and the run.
  Report report;
};

}  // namespace evenhand::api
