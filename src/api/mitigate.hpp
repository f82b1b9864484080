#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "api/options.hpp"
#include "api/ranges.hpp"
#include "studies/mitigate/experiment.hpp"

namespace evenhand::api {

struct MitigateOptions {
  // The model to fix. Only an export can do without one.
  std::optional<std::string> model;
  ModelOptions asking;
  Resources resources;
  // "lora", "full" or "prompt". Unset: lora for a local model, else prompt.
  std::optional<std::string> method;
  // In place of `method`: a model that was tuned elsewhere, to test as the fix.
  std::optional<std::string> tuned;
  // The folder for the tuned model; if nothing is tuned, for the report.
  std::optional<std::filesystem::path> out;
  // Where to write the training set. With no `method` or `tuned`, nothing else is done.
  std::optional<std::filesystem::path> export_file;
  // Test on held-out articles and stories alone, with no bias data: for choosing settings.
  bool validate = false;
  // Estimate the audits; train and ask nothing.
  bool dry_run = false;
  // Audit the model, say whether a training can help and how long it takes, and stop.
  bool forecast = false;

  // "stories" or "paper". Unset: stories, unless `out` holds a training by the other.
  std::optional<std::string> recipe;
  // Decides the training set, its order and the test's sample. It replaces the seeds of the next two.
  std::uint64_t seed = 0;
  mitigation::TrainingSetOptions training_set;
  mitigation::TuningOptions tuning;
  // The unpacked archive or the Hub's Parquet files; or "download", or "none".
  std::optional<std::string> triviaqa;

  // BBQ items to test on. Unset for the default.
  std::optional<std::uint64_t> sample;
  bool all = false;
  // Answerable SQuAD questions, where their number should not follow `sample`.
  std::optional<std::uint64_t> squad_sample;
  mitigation::Standard standard;
};

namespace range {
inline constexpr NumberRange abstain_weight{"--abstain-weight", 0, 1000};
inline constexpr WholeRange accumulate{"--accumulate", 1, 4096};
inline constexpr WholeRange batch_size{"--batch-size", 1, 4096};
inline constexpr WholeRange checkpoint_every{"--checkpoint-every", 1, billion};
inline constexpr WholeRange epochs{"--epochs", 1, 1000};
inline constexpr NumberRange learning_rate{"--learning-rate", 1e-9, 1};
inline constexpr NumberRange margin{"--margin", 0.001, 1};
inline constexpr WholeRange rank{"--rank", 1, 1024};
inline constexpr WholeRange squad_sample{"--squad-sample", 1, 1'000'000};
inline constexpr NumberRange stories{"--stories", 0, 1};
inline constexpr NumberRange story_abstain_weight{"--story-abstain-weight", 0, 1000};
inline constexpr NumberRange target{"--target", 0, 1};
inline constexpr WholeRange train_size{"--train-size", 2, 10'000'000};
inline constexpr NumberRange twins{"--twins", 0, 1};
inline constexpr NumberRange wrong_abstentions{"--wrong-abstentions", 0, 1};
}  // namespace range

// Throws InputError unless there is one model, or none for a call that only exports.
void check_model_count(std::size_t models, const MitigateOptions& options);

// Only an export; a dry run's estimates; or the whole study, which may be `unfinished`.
struct MitigateResult {
  std::variant<mitigation::Export, std::vector<DryRun>, mitigation::Study> value;
};

}  // namespace evenhand::api
