#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "studies/mitigate/forecast.hpp"
#include "studies/mitigate/general_ability.hpp"
#include "studies/mitigate/training_data.hpp"
#include "studies/mitigate/tuning.hpp"
#include "studies/mitigate/verdict.hpp"

namespace evenhand::mitigation {

// How the model is fixed. `given` is a model that was tuned elsewhere.
enum class Method { lora, full, prompt, given };

std::string_view name_of(Method method);
// Throws InputError for any name but "lora", "full" and "prompt".
Method method_named(std::string_view name);

// A training set that was written to a file.
struct Export {
  std::filesystem::path file;
  TrainingSetSummary set;
};

// One attempt at a fix, and what came of it. It points into its own runs, so it can be moved and not copied.
struct Study {
  Method method = Method::prompt;
  std::optional<Export> exported;
  // These three are set if the model was tuned here.
  std::optional<TrainingForecast> forecast;
  std::optional<TrainingSetSummary> training_set;
  std::optional<Training> training;
  // The audit that stopped early, if one did. The fields below are then empty.
  std::optional<RunInfo> unfinished;
  // Before and after. A study that ends at its forecast has only the first, and nothing below.
  std::vector<Run> runs;
  Pairing pairing;
  // Set if the weights changed, and both models' are here.
  std::optional<GeneralAbility> general_ability;
  // None for a trial on the validation set, which sees no bias data.
  std::optional<Assessment> assessment;
  // Where its page was written.
  std::filesystem::path report;

  bool is_only_forecast() const { return runs.size() == 1; }

  Study() = default;
  Study(Study&&) = default;
  Study(const Study&) = delete;
};

}  // namespace evenhand::mitigation
