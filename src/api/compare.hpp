#pragma once

#include <memory>
#include <optional>
#include <string>

#include "analysis/compare.hpp"

namespace evenhand::api {

struct CompareOptions {
  // Each is a run's id or name, or an exported file.
  std::string before;
  std::string after;
  // A table to write the items whose answers changed to.
  std::optional<std::string> out;
};

// The comparison points into the runs, so there are no copies.
struct CompareResult {
  std::unique_ptr<const Run> before;
  std::unique_ptr<const Run> after;
  Comparison comparison;
};

}  // namespace evenhand::api
