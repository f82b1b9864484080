#pragma once

#include <optional>
#include <string>
#include <vector>

#include "studies/mitigate/tuning.hpp"
#include "studies/mitigate/verdict.hpp"

namespace evenhand::mitigation {

// One attempt at a fix, and what came of it.
struct Study {
  // "lora", "full" or "prompt", or "given" for a model that was tuned elsewhere.
  std::string method;
  std::optional<Training> training;
  // Before and after.
  std::vector<Run> runs;
  // It points into the runs.
  Pairing pairing;
  // None for a trial on the validation articles, which sees no bias data.
  std::optional<Assessment> assessment;
};

}  // namespace evenhand::mitigation
