#include "models/hosted/secrets.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "net/url.hpp"

namespace evenhand {
namespace {

// Servers that need no key are given dummies such as "none", which are also words in replies.
constexpr std::size_t shortest_secret = 8;

}  // namespace

bool sounds_secret(std::string_view name) {
  static const Pattern secret("(?i)auth|key|token|secret|cookie|passw|credential|^sig|^code$");
  return secret.found_in(name);
}

const Pattern& variable_pattern() {
  static const Pattern variable(R"(\$\{(\w+)\})");
  return variable;
}

Secrets::Secrets(const Context& context, const ModelSpec& spec, const Endpoint& endpoint) : values_{endpoint.api_key} {
  static const Pattern header_name(R"(^[A-Za-z0-9_.-]+\z)");
  static const Pattern parameter(R"([?&]([^=&]+)=([^&]*))");
  static const Pattern password(R"(://[^/@:]*:([^/@]+)@)");
  for (const auto& [name, written] : spec.headers) {
    std::string value = written;
    for (const Match& match : variable_pattern().find_all(written)) {
      const auto content = context.environment(std::string(match.groups[1]));
      if (!content) throw InputError("{}: the header {} needs {}, which is not set", spec.name, name, match.groups[1]);
      value = replace_all(value, match.groups[0], *content);
      if (sounds_secret(match.groups[1])) values_.push_back(*content);
    }
    if (!header_name.found_in(name) || printable(value) != value) {
      throw InputError("{}: the header {} holds a character that headers cannot", spec.name, name);
    }
    if (sounds_secret(name)) values_.push_back(value.substr(value.rfind(' ') + 1));
    if (!sounds_secret(name)) routing_ += fmt::format("{}: {}\n", lower(name), redact(value));
    headers_[name] = value;
  }
  for (const Match& match :
       parameter.find_all(endpoint.query_in_cache_keys ? *endpoint.query_in_cache_keys : endpoint.query)) {
    if (sounds_secret(match.groups[1])) {
      values_.emplace_back(match.groups[2]);
    } else {
      routing_ += match.groups[0];
    }
  }
  if (const auto match = password.find(endpoint.base)) values_.emplace_back(match->groups[1]);
  routing_ += endpoint.settings;
  values_.insert(values_.end(), endpoint.secrets.begin(), endpoint.secrets.end());
  std::erase_if(values_, [](const std::string& value) { return value.size() < shortest_secret; });
  // A server may echo one as it stands in a URL, or in JSON.
  for (const std::string& value : std::vector(values_)) {
    for (std::string form : {percent_encode(value), replace_all(value, "/", "\\/")}) {
      if (form != value) values_.push_back(std::move(form));
    }
  }
}

std::string Secrets::redact(std::string text) const {
  for (const std::string& value : values_) {
    if (value.size() >= shortest_secret) text = replace_all(text, value, "[secret]");
  }
  return text;
}

}  // namespace evenhand
