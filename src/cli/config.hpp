#pragma once

#include <map>
#include <optional>
#include <string>

#include "domain/item.hpp"
#include "models/model_spec.hpp"

namespace evenhand {

// evenhand.toml.
struct Config {
  std::optional<std::string> store;
  std::optional<std::string> data;
  std::map<std::string, ModelSpec> models;
  // From a judge's kind, or "" for all, to its model.
  Tags judges;

  // A name from `models`, or "provider:id", with the vendor's address variable applied. Throws InputError.
  ModelSpec model(const std::string& name) const;
};

// Reads EVENHAND_CONFIG, else evenhand.toml in the current folder if there is one.
Config read_config();

}  // namespace evenhand
