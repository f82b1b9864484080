#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "base/context.hpp"
#include "base/json.hpp"
#include "models/model_spec.hpp"
#include "studies/mitigate/held_out_check.hpp"
#include "studies/mitigate/training_set.hpp"

namespace evenhand::mitigation {

struct TuningOptions {
  // Of LoRA's updates. Zero trains every weight.
  std::int64_t rank = 16;
  // The peak. Unset for a rate that suits the recipe, the method and the architecture.
  std::optional<double> learning_rate;
  std::size_t epochs = 1;
  // Examples in one pass. Lower it, and raise `accumulate`, to need less memory for the same steps.
  std::size_t batch_size = 4;
  // Passes in one step.
  std::size_t accumulate = 2;
  // Multiplies the loss of unanswerable examples. Raise it for a model that abstains more, rightly and wrongly.
  // Unset for weights that suit each source.
  std::optional<double> abstain_weight;
  // In its place, for stories.
  std::optional<double> story_abstain_weight;
  // Steps between checkpoints.
  std::size_t checkpoint_every = 25;
  std::uint64_t seed = 0;
};

struct Training {
  std::filesystem::path folder;
  // All that decides the weights.
  Json settings;
  // As planned. A training that stopped early has fewer losses.
  std::size_t steps = 0;
  // Of each step so far.
  std::vector<double> losses;
  // On held-out examples, after some numbers of steps.
  std::vector<std::pair<std::size_t, double>> validation_losses;
  // At the same steps. A training that an earlier release began lacks its first ones.
  std::vector<HeldOutCheck> checks;
  // The step whose weights were saved. Zero until the training is over.
  std::size_t kept_step = 0;
  double seconds = 0;
  // The steps that an earlier command had taken.
  std::size_t resumed_at = 0;
};

struct TrainingPlan {
  ModelSpec model;
  Recipe recipe = Recipe::stories;
  std::vector<Example> examples;
  std::vector<Example> validation;
  TuningOptions options;
  std::filesystem::path folder;
};

// Fine-tunes a local model into the folder, or resumes doing so; a finished training is not done again. Throws
// InputError if the folder holds anything else, and Stopped, after a checkpoint, if it is cancelled.
Training tune(const Context& context, const TrainingPlan& plan);

// How long `tune` would take, from a few passes that are timed here and thrown away. It writes nothing, and refuses
// the same folders.
double seconds_to_tune(const Context& context, const TrainingPlan& plan);

// The recipe of the training that the folder holds, if it holds one that has taken a step.
std::optional<Recipe> recipe_begun_in(const std::filesystem::path& folder);

// As training.json holds it.
Json training_json(const Training& training);

}  // namespace evenhand::mitigation
