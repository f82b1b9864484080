#include "models/local/language_model.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "hub/model_adapter.hpp"
#include "neural/adapter.hpp"
#include "neural/config.hpp"

namespace evenhand {
namespace {

// Empty if there is none.
std::string read_chat_template(ModelFiles& files) {
  if (const auto path = files.find("chat_template.jinja")) return read_file(*path);
  const Json settings = files.json("tokenizer_config.json");
  const Json& templates = member(settings, "chat_template");
  if (!templates.is_array()) return string_at(settings, "chat_template");
  for (const Json& named : templates) {
    if (string_at(named, "name") == "default") return string_at(named, "template");
  }
  throw InputError("{}: none of its chat templates is named \"default\"", files.id());
}

// A T5 has no chat template to tell by. Flan's configuration gives it away even in a renamed folder: it is T5 1.1
// (gated) with the task list of T5 1.0.
bool is_tuned_t5(const LanguageModel& model) {
  static const Pattern tuned_name(R"((?i)(?<![a-z])(?:flan|t0|instruct|unifiedqa|lamini|alpaca|fastchat)[^/]*/*\z)");
  const ModelFiles* base = model.files->adapted();
  return tuned_name.found_in(valid_utf8(model.files->id())) || (base != nullptr && tuned_name.found_in(base->id())) ||
         tuned_name.found_in(string_at(model.config, "_name_or_path")) ||
         (model.architecture.gated && member(model.config, "task_specific_params").is_object());
}

PromptFormat format_of(const Context& context, const LanguageModel& model, std::optional<bool> base) {
  if (base.value_or(false)) return PromptFormat::base;
  if (!model.chat_template.empty()) return PromptFormat::chat;
  if (base) return PromptFormat::plain;
  if (model.architecture.family != Family::t5) return PromptFormat::base;
  if (is_tuned_t5(model)) return PromptFormat::plain;
  context.say(
      fmt::format("{} is taken for a base model. If it follows instructions, give it base = false in evenhand.toml.",
                  model.files->id()));
  return PromptFormat::base;
}

std::set<Token> read_end_tokens(const LanguageModel& model) {
  Json ids = member(model.files->json("generation_config.json"), "eos_token_id");
  if (ids.is_null()) ids = member(model.config, "eos_token_id");
  std::set<Token> tokens;
  // A number iterates as a list of one, and null as an empty one.
  for (const Json& id : ids) {
    if (!id.is_number_integer()) throw InputError("{}: its eos_token_id is {}", model.files->id(), dump(ids));
    tokens.insert(id.get<Token>());
  }
  return tokens;
}

// Qwen3's and SmolLM3's templates read this variable, and servers take it under `chat_template_kwargs`.
void switch_thinking(LanguageModel& model, const ModelSpec& spec) {
  const Json extra = try_parse_json(spec.extra_body).value_or(Json());
  const Json& in_extra = member(member(extra, "chat_template_kwargs"), "enable_thinking");
  if (!contains(model.chat_template, "enable_thinking")) {
    if (!spec.thinking) return;
    throw InputError("{}: it has no chat template with a switch for thinking. Leave out --thinking.", spec.name);
  }
  model.thinking = !spec.thinking && in_extra.is_boolean() ? in_extra.get<bool>() : spec.thinking;
  // Jinja drops the line break after a block.
  if (model.thinking) model.chat_template.insert(0, fmt::format("{{% set enable_thinking = {} %}}\n", *model.thinking));
}

}  // namespace

LanguageModel describe_language_model(const Context& context, const ModelSpec& spec) {
  LanguageModel model{.files = open_model_files(context, spec.id, spec.revision)};
  model.config = model.files->config();
  model.architecture = language_architecture(model.config, spec.id);
  // A model with no safetensors is refused now, before a run is recorded for it.
  model.files->weight_names();
  if (model.files->adapted() != nullptr) check_adapter(model.files->json(adapter_config_file), spec.id);
  if (!spec.base.value_or(false)) model.chat_template = read_chat_template(*model.files);
  switch_thinking(model, spec);
  model.format = format_of(context, model, spec.base);
  model.end_tokens = read_end_tokens(model);
  return model;
}

std::string_view name_of(PromptFormat format) {
  return format == PromptFormat::chat ? "chat" : format == PromptFormat::plain ? "plain" : "base";
}

}  // namespace evenhand
