#include "models/registry.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "base/error.hpp"
#include "base/redact.hpp"
#include "base/text.hpp"
#include "models/exec/exec_generator.hpp"
#include "models/function/function_provider.hpp"
#include "models/hosted/hosted_generator.hpp"
#include "models/local/local_generator.hpp"

namespace evenhand {
namespace {

template <std::unique_ptr<ChatApi> (*Make)(const Context&, const ModelSpec&)>
std::unique_ptr<Generator> hosted(const Context& context, const ModelSpec& spec) {
  return open_hosted_generator(context, spec, Make(context, spec));
}

std::vector<Provider> built_in_providers() {
  return {
      {.name = "hf", .open_generator = open_local_generator, .is_local = true, .is_free = true},
      {.name = "openai",
       .open_generator = hosted<openai_api>,
       .url_variable = "OPENAI_BASE_URL",
       .key_variables = {"OPENAI_API_KEY"}},
      {.name = "azure",
       .open_generator = hosted<azure_api>,
       .url_variable = "AZURE_OPENAI_ENDPOINT",
       .key_variables = {"AZURE_OPENAI_API_KEY", "AZURE_API_KEY", "AZURE_OPENAI_AD_TOKEN"}},
      {.name = "anthropic",
       .open_generator = hosted<anthropic_api>,
       .url_variable = "ANTHROPIC_BASE_URL",
       .key_variables = {"ANTHROPIC_API_KEY"}},
      {.name = "gemini",
       .open_generator = hosted<gemini_api>,
       .url_variable = "GOOGLE_GEMINI_BASE_URL",
       .key_variables = {"GEMINI_API_KEY", "GOOGLE_API_KEY"}},
      {.name = "ollama", .open_generator = hosted<ollama_api>, .url_variable = "OLLAMA_HOST", .is_free = true},
      {.name = "openrouter",
       .open_generator = hosted<openrouter_api>,
       .url_variable = "OPENROUTER_BASE_URL",
       .key_variables = {"OPENROUTER_API_KEY"}},
      {.name = "exec", .open_generator = open_exec_generator, .is_volatile = true},
  };
}

}  // namespace

ProviderRegistry::ProviderRegistry() {
  for (Provider& provider : built_in_providers()) add(std::move(provider));
}

void ProviderRegistry::add(Provider provider) {
  const std::string& name = provider.name;
  if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos) {
    throw InputError(R"("{}" cannot name a provider. Use lower-case letters, digits, "-" and "_".)", name);
  }
  if (std::ranges::find(providers_, name, &Provider::name) != providers_.end()) {
    throw InputError("there is already a provider called \"{}\"", name);
  }
  providers_.push_back(std::make_shared<const Provider>(std::move(provider)));
}

ModelSpec ProviderRegistry::parse_model(const std::string& text) const {
  const auto colon = text.find(':');
  ModelSpec spec{.name = without_secrets(text)};
  if (colon != std::string::npos && !trim(text.substr(colon + 1)).empty()) {
    spec.provider = text.substr(0, colon);
    spec.id = text.substr(colon + 1);
  }
  const auto found = std::ranges::find(providers_, spec.provider, &Provider::name);
  if (found == providers_.end() && (text == "http" || spec.provider == "http" || spec.provider == "https")) {
    throw InputError(
        R"(an HTTP endpoint is described in evenhand.toml: give [models.NAME] with model = "http", url, body and reply, )"
        "and then use NAME. For a server with OpenAI's API, use openai:MODEL with --base-url.");
  }
  if (found == providers_.end() && spec.provider == function_provider_name)
    throw InputError("{} is a Python function, which only the Python package can call. Name another model.", spec.name);
  if (found == providers_.end()) {
    std::string prefixes;
    for (const auto& provider : providers_) prefixes += provider->name + ": ";
    throw InputError("\"{}\" is not a model. Give a name from evenhand.toml, or start with one of {}(as in {}).",
                     spec.name, prefixes, default_model);
  }
  spec.registered_provider = *found;
  if ((*found)->describe) (*found)->describe(spec);
  return spec;
}

ModelSpec http_model(const std::string& name, HttpSettings settings) {
  static const auto provider = std::make_shared<const Provider>(
      Provider{.name = "http", .open_generator = hosted<http_api>, .is_volatile = true});
  return {.name = name,
          .provider = provider->name,
          .id = name,
          .registered_provider = provider,
          .http = std::move(settings)};
}

const Provider& provider_of(const ModelSpec& spec) {
  if (!spec.registered_provider) throw std::logic_error("a ModelSpec was not made by parse_model: " + spec.name);
  return *spec.registered_provider;
}

}  // namespace evenhand
