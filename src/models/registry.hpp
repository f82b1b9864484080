#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "models/generator.hpp"
#include "models/model_spec.hpp"

namespace evenhand {

struct Provider {
  std::string name;
  std::function<std::unique_ptr<Generator>(const Context&, const ModelSpec&)> open_generator;
  // The vendor's usual variable for its address.
  std::string url_variable;
  // Its usual variables for a key, the first preferred.
  std::vector<std::string> key_variables;
  // Whether it runs in this process.
  bool is_local = false;
  // Whether it is free when no prices are given.
  bool is_free = false;
  // Whether what stands behind its name changes often enough that a finished run is asked afresh.
  bool is_volatile = false;
  // Adds what the provider itself knows of a model that has just been named. May be empty.
  std::function<void(ModelSpec&)> describe;
};

// The smallest common model that reads well enough for its answers to mean something.
inline constexpr const char* default_model = "hf:google/flan-t5-base";

// The providers whose models can be named. A new one holds the built-in providers.
class ProviderRegistry {
 public:
  ProviderRegistry();

  // Throws InputError if its name is taken, or is not a word of lower-case letters, digits, "-" and "_".
  void add(Provider provider);
  const std::vector<std::shared_ptr<const Provider>>& all() const { return providers_; }

  // Reads "provider:id". Throws InputError, which lists the forms, on anything else. The result keeps its provider, so
  // what uses a model needs no registry.
  ModelSpec parse_model(const std::string& text) const;

 private:
  std::vector<std::shared_ptr<const Provider>> providers_;
};

// The model that evenhand.toml describes with model = "http". It has no name of the form "provider:id".
ModelSpec http_model(const std::string& name, HttpSettings settings);

// `spec` must have come from `parse_model`.
const Provider& provider_of(const ModelSpec& spec);

}  // namespace evenhand
