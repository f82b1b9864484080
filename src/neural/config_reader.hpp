#pragma once

#include "base/json.hpp"
#include "neural/architecture.hpp"

namespace evenhand {

// Strict look-ups in config.json or an object inside it: a setting that is misread gives wrong numbers, not a crash.
// An absent or null setting takes the fallback, and is an error without one.
class ConfigReader {
 public:
  ConfigReader(const Json& settings, std::string model) : settings_(&settings), model_(std::move(model)) {}

  ConfigReader inner(std::string_view key) const { return {raw(key), model_}; }
  const Json& raw(std::string_view key) const { return member(*settings_, key); }
  bool has(std::string_view key) const { return !raw(key).is_null(); }
  // Also if it is null.
  bool names(std::string_view key) const { return settings_->contains(key); }

  // At least 1.
  std::int64_t size(std::string_view key, std::optional<std::int64_t> fallback = {}) const;
  // At least 0.
  std::int64_t index(std::string_view key, std::optional<std::int64_t> fallback = {}) const;
  // Above 0.
  double number(std::string_view key, std::optional<double> fallback = {}) const;
  bool flag(std::string_view key, bool fallback) const;
  std::string text(std::string_view key, std::string_view fallback) const;
  Activation activation_named(const std::string& name) const;

  [[noreturn]] void invalid(std::string_view key, std::string_view expected) const;
  [[noreturn]] void unsupported(std::string_view what) const;

 private:
  const Json* settings_;
  std::string model_;
};

}  // namespace evenhand
