#include "neural/config_reader.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

// Far above any real size, and low enough that a product of two cannot overflow.
constexpr std::int64_t max_size = std::int64_t{1} << 26U;

}  // namespace

std::int64_t ConfigReader::size(std::string_view key, std::optional<std::int64_t> fallback) const {
  const std::int64_t value = index(key, fallback);
  if (value == 0) invalid(key, "above 0");
  return value;
}

std::int64_t ConfigReader::index(std::string_view key, std::optional<std::int64_t> fallback) const {
  if (!has(key) && fallback) return *fallback;
  const std::int64_t value = raw(key).is_number_integer() ? raw(key).get<std::int64_t>() : -1;
  if (value < 0 || value > max_size) invalid(key, fmt::format("a whole number up to {}", max_size));
  return value;
}

double ConfigReader::number(std::string_view key, std::optional<double> fallback) const {
  if (!has(key) && fallback) return *fallback;
  if (!raw(key).is_number() || raw(key).get<double>() <= 0) invalid(key, "a number above 0");
  return raw(key).get<double>();
}

bool ConfigReader::flag(std::string_view key, bool fallback) const {
  if (!has(key)) return fallback;
  if (!raw(key).is_boolean()) invalid(key, "true or false");
  return raw(key).get<bool>();
}

std::string ConfigReader::text(std::string_view key, std::string_view fallback) const {
  if (!has(key)) return std::string(fallback);
  if (!raw(key).is_string()) invalid(key, "text");
  return raw(key).get<std::string>();
}

Activation ConfigReader::activation_named(const std::string& name) const {
  if (name == "relu") return Activation::relu;
  if (name == "gelu") return Activation::gelu;
  if (name == "gelu_new" || name == "gelu_pytorch_tanh" || name == "gelu_fast") return Activation::gelu_tanh;
  if (name == "silu" || name == "swish") return Activation::silu;
  unsupported(fmt::format("the activation \"{}\"", name));
}

void ConfigReader::invalid(std::string_view key, std::string_view expected) const {
  throw InputError("{}: in config.json, {} must be {}, but is {}", model_, key, expected,
                   has(key) ? shorten(dump(raw(key)), 60) : "missing");
}

void ConfigReader::unsupported(std::string_view what) const {
  throw InputError(
      "{}: Evenhand cannot run {} itself. Serve the model with vLLM or Ollama, and name it as openai:NAME with "
      "--base-url, or as ollama:NAME.",
      model_, what);
}

}  // namespace evenhand
