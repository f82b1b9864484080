#pragma once

#include <filesystem>
#include <optional>

#include "models/local/language_model.hpp"
#include "models/local/tokenizer.hpp"
#include "neural/freed_memory.hpp"
#include "neural/trainer.hpp"

namespace evenhand {

// A local model, opened to be trained. Its trainer's errors are for `rethrow_for`.
class Tuner {
 public:
  // Loads no weights. Throws InputError if the model cannot be trained in this way.
  Tuner(Context context, const ModelSpec& spec, const TrainerOptions& options);

  Family family() const { return model_.architecture.family; }
  // What tells this model, and the way it is prompted, from any other.
  std::string identity() const;

  // In the very tokens with which the model will be asked. Nothing if they do not fit it.
  std::optional<TrainingPair> encode(const std::string& prompt, const std::string& answer) const;

  // Loads the weights at the first call.
  Trainer& trainer();
  // As a Hugging Face model or a PEFT adapter, with the tokenizer. The file that makes it loadable comes last.
  void save(const std::filesystem::path& folder);

 private:
  Context context_;
  ModelSpec spec_;
  TrainerOptions options_;
  LanguageModel model_;
  Tokenizer tokenizer_;
  Token end_;
  std::unique_ptr<Trainer> trainer_;
  std::optional<FreedMemoryKeeper> freed_memory_;
};

}  // namespace evenhand
