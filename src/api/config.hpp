#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/context.hpp"
#include "domain/item.hpp"
#include "models/registry.hpp"

namespace evenhand::api {

// evenhand.toml.
struct Config {
  std::optional<std::string> store;
  std::optional<std::string> data;
  std::map<std::string, ModelSpec> models;
  // From a judge's kind, or "" for all, to its model.
  Tags judges;
  // As JudgeOptions has it.
  bool local_first = false;

  // A name from `models`, or "provider:id", with the vendor's address variable applied. Throws InputError.
  ModelSpec model(const Context& context, const ProviderRegistry& providers, const std::string& name) const;
};

// Reads EVENHAND_CONFIG, else evenhand.toml in the current folder if there is one.
Config read_config(const Context& context, const ProviderRegistry& providers);

// The folder that the user gave by `flag`, else the one in the variable, else the configured one. Throws InputError on
// an empty name.
std::optional<std::string> chosen_folder(const Context& context, std::string_view flag,
                                         const std::optional<std::string>& given, const std::string& variable,
                                         const std::optional<std::string>& configured);

}  // namespace evenhand::api
