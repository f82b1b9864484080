#include "models/local/tuner.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "hub/model_adapter.hpp"
#include "models/local/loading.hpp"
#include "models/local/prompting.hpp"
#include "neural/adapter.hpp"
#include "neural/backend.hpp"

namespace evenhand {
namespace fs = std::filesystem;
namespace {

LanguageModel tunable_model(const Context& context, const ModelSpec& spec, const TrainerOptions& options) {
  device_kind(context, spec.device);
  LanguageModel model = describe_language_model(context, spec);
  if (options.rank > 0 && model.files->adapted() != nullptr) {
    throw InputError(
        "{} is an adapter, and PEFT cannot load one adapter over another. Tune its base model, or use "
        "--method full.",
        spec.id);
  }
  return model;
}

// One at which the model's generator stops.
Token end_token(const LanguageModel& model, const Tokenizer& tokenizer) {
  const auto own = tokenizer.id_of_role("eos_token");
  if (own && (model.format == PromptFormat::chat || model.end_tokens.empty() || model.end_tokens.contains(*own)))
    return *own;
  if (model.end_tokens.empty())
    throw InputError("{}: it has no end token, so it cannot learn to stop", model.files->id());
  return *model.end_tokens.begin();
}

}  // namespace

Tuner::Tuner(Context context, const ModelSpec& spec, const TrainerOptions& options)
    : context_(std::move(context)),
      spec_(spec),
      options_(options),
      model_(tunable_model(context_, spec, options)),
      tokenizer_(context_, *model_.files, model_.config),
      end_(end_token(model_, tokenizer_)) {}

std::string Tuner::identity() const {
  return fmt::format("{} mode={} system={}", model_.files->version(), name_of(model_.format), spec_.system);
}

std::optional<TrainingPair> Tuner::encode(const std::string& prompt, const std::string& answer) const {
  EncodedRequest made = encode_request(model_, tokenizer_, {.system = spec_.system, .prompt = prompt});
  if (!made.problem.empty() || made.reply.stop != Stop::finished) return std::nullopt;
  const bool runs_on = model_.format != PromptFormat::chat && family() != Family::t5;
  // A template that opens the reasoning needs it closed.
  const std::string lead = made.reply.text == "<think>"   ? "\n</think>\n\n"
                           : made.reply.text == "[THINK]" ? "[/THINK]"
                           : runs_on                      ? " "
                                                          : "";
  TrainingPair pair{std::move(made.job.source), std::move(made.job.prefix),
                    tokenizer_.encode(lead + answer, Framing::bare)};
  pair.answer.push_back(end_);
  const Architecture& a = model_.architecture;
  if (std::ssize(pair.prefix) + std::ssize(pair.answer) > a.context || std::ranges::max(pair.answer) >= a.vocabulary)
    return std::nullopt;
  return pair;
}

Trainer& Tuner::trainer() {
  if (!trainer_) {
    // Each weight that is trained has a gradient and two moments.
    const Checkpoint checkpoint = fetch_checkpoint(context_, *model_.files, spec_.device, options_.rank == 0 ? 4 : 1);
    trainer_ = backend(context_).trainer(model_.architecture, checkpoint, options_, spec_.device);
    freed_memory_.emplace();
  }
  return *trainer_;
}

void Tuner::save(const fs::path& folder) {
  ModelFiles& files = *model_.files;
  for (const char* name : {"tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json",
                           "vocab.txt", "vocab.json", "merges.txt", "chat_template.jinja", "generation_config.json"}) {
    if (const auto path = files.find(name)) write_file(folder / name, read_file(*path));
  }
  const std::vector<HeldTensor> weights = trainer().weights();
  if (options_.rank == 0) {
    write_safetensors(folder / "model.safetensors", weights);
    Json config = model_.config;
    // Loaded in the precision that it came in, it would lose most of what it has learnt.
    config["dtype"] = config["torch_dtype"] = "float32";
    if (string_at(config, "_name_or_path").empty()) config["_name_or_path"] = spec_.id;
    return write_file(folder / "config.json", dump(config, 2) + "\n");
  }
  write_safetensors(folder / adapter_weights_file, weights);
  Json config = adapter_config(family(), options_, weights);
  config["base_model_name_or_path"] =
      files.is_folder() ? fs::canonical(files.find("config.json")->parent_path()).string() : spec_.id;
  config["revision"] = files.is_folder() ? Json() : Json(files.version());
  write_file(folder / adapter_config_file, dump(config, 2) + "\n");
}

}  // namespace evenhand
