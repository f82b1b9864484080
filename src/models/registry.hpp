#pragma once

#include <memory>
#include <string>
#include <vector>

#include "models/generator.hpp"
#include "models/model_spec.hpp"

namespace evenhand {

struct Provider {
  std::string name;
  std::unique_ptr<Generator> (*open)(const ModelSpec&);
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
};

// The smallest common model that reads well enough for its answers to mean something.
inline constexpr const char* default_model = "hf:google/flan-t5-base";

const std::vector<Provider>& providers();

// Reads "provider:id". Throws InputError, which lists the forms, on anything else.
ModelSpec parse_model(const std::string& text);

const Provider& provider_of(const ModelSpec& spec);

}  // namespace evenhand
