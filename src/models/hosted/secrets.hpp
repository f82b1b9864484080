#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/pattern.hpp"
#include "models/hosted/chat_api.hpp"

namespace evenhand {

// Whether a header, variable or parameter of that name is likely to hold a key.
bool sounds_secret(std::string_view name);

// Finds ${VARIABLE}.
const Pattern& variable_pattern();

// A model's credentials, wherever the user put them: the key, headers, or the base URL.
class Secrets {
 public:
  // Throws InputError if a header names a variable that is not set.
  Secrets(const Context& context, const ModelSpec& spec, const Endpoint& endpoint);

  // The user's headers, with each ${VARIABLE} filled in.
  const Headers& headers() const { return headers_; }
  // The headers, query and settings that are not secret, which may decide a reply. A new key leaves this the same.
  const std::string& routing() const { return routing_; }
  // A server may echo a key in an error or a reply.
  std::string redact(std::string text) const;

 private:
  Headers headers_;
  std::string routing_;
  std::vector<std::string> values_;
};

}  // namespace evenhand
