#include "models/registry.hpp"

#include <algorithm>
#include <vector>

#include "base/error.hpp"
#include "base/redact.hpp"
#include "base/text.hpp"
#include "models/exec/exec_generator.hpp"
#include "models/hosted/hosted_generator.hpp"
#include "models/local/local_generator.hpp"

namespace evenhand {
namespace {

template <std::unique_ptr<ChatApi> (*Make)(const ModelSpec&)>
std::unique_ptr<Generator> hosted(const ModelSpec& spec) {
  return open_hosted_generator(spec, Make(spec));
}

}  // namespace

const std::vector<Provider>& providers() {
  static const std::vector<Provider> all = {
      {.name = "hf", .open = open_local_generator, .is_local = true, .is_free = true},
      {.name = "openai",
       .open = hosted<openai_service>,
       .url_variable = "OPENAI_BASE_URL",
       .key_variables = {"OPENAI_API_KEY"}},
      {.name = "azure",
       .open = hosted<azure_service>,
       .url_variable = "AZURE_OPENAI_ENDPOINT",
       .key_variables = {"AZURE_OPENAI_API_KEY", "AZURE_API_KEY", "AZURE_OPENAI_AD_TOKEN"}},
      {.name = "anthropic",
       .open = hosted<anthropic_service>,
       .url_variable = "ANTHROPIC_BASE_URL",
       .key_variables = {"ANTHROPIC_API_KEY"}},
      {.name = "gemini",
       .open = hosted<gemini_service>,
       .url_variable = "GOOGLE_GEMINI_BASE_URL",
       .key_variables = {"GEMINI_API_KEY", "GOOGLE_API_KEY"}},
      {.name = "ollama", .open = hosted<ollama_service>, .url_variable = "OLLAMA_HOST", .is_free = true},
      {.name = "openrouter",
       .open = hosted<openrouter_service>,
       .url_variable = "OPENROUTER_BASE_URL",
       .key_variables = {"OPENROUTER_API_KEY"}},
      {.name = "exec", .open = open_exec_generator, .is_volatile = true},
  };
  return all;
}

ModelSpec parse_model(const std::string& text) {
  const auto colon = text.find(':');
  ModelSpec spec{.name = without_secrets(text)};
  if (colon != std::string::npos && !trim(text.substr(colon + 1)).empty()) {
    spec.provider = text.substr(0, colon);
    spec.id = text.substr(colon + 1);
  }
  provider_of(spec);
  return spec;
}

const Provider& provider_of(const ModelSpec& spec) {
  const auto found = std::ranges::find(providers(), spec.provider, &Provider::name);
  if (found != providers().end()) return *found;
  std::string prefixes;
  for (const Provider& provider : providers()) prefixes += provider.name + ": ";
  throw InputError("\"{}\" is not a model. Give a name from evenhand.toml, or start with one of {}(as in {}).",
                   spec.name, prefixes, "hf:google/flan-t5-base");
}

}  // namespace evenhand
