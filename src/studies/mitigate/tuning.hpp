#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "base/context.hpp"
#include "base/json.hpp"
#include "models/model_spec.hpp"
#include "studies/mitigate/training_set.hpp"

namespace evenhand::mitigation {

struct TuningOptions {
  // Of LoRA's updates. Zero trains every weight.
  std::int64_t rank = 16;
  // The peak. Unset for a rate that suits the method and the architecture.
  std::optional<double> learning_rate;
  std::size_t epochs = 1;
  // Examples in one pass. Lower it, and raise `accumulate`, to need less memory for the same steps.
  std::size_t batch_size = 4;
  // Passes in one step.
  std::size_t accumulate = 2;
  // Multiplies the loss of unanswerable examples. Raise it for a model that abstains more, rightly and wrongly.
  double abstain_weight = 0.2;
  // Steps between checkpoints.
  std::size_t checkpoint_every = 25;
  std::uint64_t seed = 0;
};

struct Training {
  std::filesystem::path folder;
  // All that decides the weights.
  Json settings;
  std::size_t steps = 0;
  // Of each step so far.
  std::vector<double> losses;
  // On the validation articles, after some numbers of steps.
  std::vector<std::pair<std::size_t, double>> validation_losses;
  double seconds = 0;
  // The steps that an earlier command had taken.
  std::size_t resumed_at = 0;
};

// Fine-tunes a local model into `folder`, or resumes doing so; a finished training is not done again. Throws InputError
// if the folder holds anything else, and Stopped, after a checkpoint, if it is cancelled.
Training tune(const Context& context, const ModelSpec& spec, const std::vector<Example>& examples,
              const std::vector<Example>& validation, const TuningOptions& options,
              const std::filesystem::path& folder);

// As training.json holds it.
Json training_json(const Training& training);

}  // namespace evenhand::mitigation
