#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "run/audit.hpp"
#include "studies/mitigate/study.hpp"
#include "studies/mitigate/test_set.hpp"

// Fixing a model, and auditing it before and after.
namespace evenhand::mitigation {

struct ExperimentOptions {
  // The model to fix. An export uses only its system prompt.
  ModelSpec model;
  // Unset for LoRA on a local model, and the prompt on any other.
  std::optional<Method> method;
  // In place of `method`: a model that was tuned elsewhere, to test as the fix.
  std::optional<ModelSpec> tuned;
  // Whether the user chose `model.name`. The fixed model's run is then named after it.
  bool has_chosen_name = false;
  // Where the tuned model goes; if nothing is tuned, the report. Unset for NAME-METHOD, and the store's reports folder.
  std::optional<std::filesystem::path> out;
  // Where to write the training set, as chat JSON lines.
  std::optional<std::filesystem::path> export_file;
  // Test on held-out articles and stories alone, and give no verdict. Set it to choose settings.
  bool validate = false;
  // Audit the model, say what a training would do, and stop.
  bool only_forecast = false;
  // Unset for that of the training which the folder holds, or else ours.
  std::optional<Recipe> recipe;
  // Go on when most requests fail or most replies are truncated.
  bool keep_going = false;
  // As `training_data` takes it.
  std::optional<std::string> triviaqa;
  TrainingSetOptions training_set;
  TuningOptions tuning;
  TestSetOptions test_set;
  Standard standard;
};

// What the audits read, spend and judge with.
struct Resources {
  const DataFolder& data;
  Store& store;
  Budget& budget;
  Panel& panel;
};

// Writes the training set to `options.export_file`, which must be set, and does nothing else.
Export export_training_set(const Context& context, const DataFolder& data, const ExperimentOptions& options);

// Trains and asks nothing. A model that is still to be tuned has no estimate of its own.
std::vector<DryRun> estimate_experiment(const Context& context, const Resources& resources,
                                        const ExperimentOptions& options);

// Makes the fix, audits both models and writes the report. Throws InputError for bad options before any work, and
// Stopped if the training is cancelled. Calling it again resumes.
Study run_experiment(const Context& context, const Resources& resources, const ExperimentOptions& options);

}  // namespace evenhand::mitigation
