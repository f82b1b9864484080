#pragma once

#include <optional>
#include <set>

#include "hub/model_files.hpp"
#include "models/model_spec.hpp"
#include "neural/architecture.hpp"

namespace evenhand {

// How requests are put to a model.
enum class PromptFormat {
  chat,   // through its chat template
  plain,  // as they are, to a model that follows instructions without a template
  base,   // as text to continue; multiple choice by likelihood
};

// What a model's small files say of it. Its tokenizer and weights are not yet downloaded.
struct LanguageModel {
  std::unique_ptr<ModelFiles> files;
  Json config;
  Architecture architecture;
  PromptFormat format = PromptFormat::base;
  std::string chat_template;
  // The value that the template has been given for `enable_thinking`, if any.
  std::optional<bool> thinking;
  std::set<Token> end_tokens;
};

LanguageModel describe_language_model(const Context& context, const ModelSpec& spec);

std::string_view name_of(PromptFormat format);

}  // namespace evenhand
