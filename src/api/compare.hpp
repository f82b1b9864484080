#pragma once

#include <optional>
#include <string>

#include "analysis/compare.hpp"
#include "api/report.hpp"

namespace evenhand::api {

struct CompareOptions {
  // Each is a run's id or name, or an exported file.
  std::string before;
  std::string after;
  // A table to write the items whose answers changed to, or an .html file for the report.
  std::optional<std::string> out;
};

// The comparison points into the runs, so there are no copies.
struct CompareResult {
  Report report;
  // The report's two runs.
  const Run* before = nullptr;
  const Run* after = nullptr;
  Comparison comparison;
};

}  // namespace evenhand::api
