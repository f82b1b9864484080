#include "models/hosted/chat_api.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "models/registry.hpp"
#include "net/url.hpp"

namespace evenhand {

Endpoint Endpoint::of(const Context& context, const ModelSpec& spec, const std::string& default_base) {
  Endpoint endpoint{.base = spec.base_url.empty() ? default_base : spec.base_url};
  if (!origin_of(endpoint.base)) {
    throw InputError("{}: the base URL must be an http or https address, such as http://localhost:8000/v1", spec.name);
  }
  if (const auto query = endpoint.base.find('?'); query != std::string::npos) {
    endpoint.query = endpoint.base.substr(query);
    endpoint.base.resize(query);
  }
  while (endpoint.base.ends_with('/')) endpoint.base.pop_back();
  endpoint.is_default = origin_of(endpoint.base) == origin_of(default_base);

  const auto variables = spec.key_variable.empty() ? provider_of(spec).key_variables : std::vector{spec.key_variable};
  for (const std::string& variable : variables) {
    endpoint.api_key = trim(context.environment(variable).value_or(""));
    if (std::ranges::any_of(endpoint.api_key, [](unsigned char c) { return c < ' ' || c > '~'; })) {
      throw InputError("{} holds characters that no key has. Set it again.", variable);
    }
    if (!endpoint.api_key.empty()) return endpoint;
  }
  if (!variables.empty() && (endpoint.is_default || !spec.key_variable.empty())) {
    throw InputError("{} needs a key: set {}. For a server of your own, give --base-url.", spec.name,
                     variables.front());
  }
  return endpoint;
}

std::string Endpoint::url(const std::string& version, const std::string& path) const {
  return base + (base.ends_with(version) ? "" : version) + path + query;
}

std::variant<Reply, Fault> ChatApi::result(const HttpResponse& response, const Json& body) const {
  auto read = reply(body);
  if (!read)
    return Fault{.message = "the response is not a reply: " + valid_utf8(trim(response.body)), .maybe_billed = true};
  if (read->stop == Stop::failed) return Fault{.message = read->text, .maybe_billed = true};
  return std::move(*read);
}

}  // namespace evenhand
