#include "models/hosted/http_endpoint.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "models/hosted/secrets.hpp"
#include "net/url.hpp"

namespace evenhand {
namespace {

// Nothing says which of an unknown service's values are keys, so all that might be are kept out of what is stored.
class HttpEndpointReader {
 public:
  HttpEndpointReader(const Context& context, const ModelSpec& spec) : context_(context), spec_(spec) {}

  HttpEndpoint read(const BodyTemplate& body) {
    const HttpSettings& http = *spec_.http;
    Endpoint& endpoint = result_.endpoint;
    endpoint.settings = dump(Json::array(
        {body.json(), http.reply, http.tool_calls, http.stop_reason, http.input_tokens, http.output_tokens}));
    read_url();
    if (!spec_.key_variable.empty()) endpoint.api_key = value_of(spec_.key_variable, "key_variable");
    for (const std::string& name : body.variables())
      result_.body_variables[name] = hidden(name, value_of(name, "body"));
    hide_keys_in(body.json());
    for (const auto& [header, written] : spec_.headers) {
      for (const Match& match : variable_pattern().find_all(written))
        endpoint.secrets.push_back(value_of(std::string(match.groups[1]), "the header " + header));
    }
    return result_;
  }

 private:
  std::string value_of(const std::string& variable, const std::string& user) const {
    std::string value(trim(context_.environment(variable).value_or("")));
    if (value.empty()) throw InputError("{}: {} needs {}, which is not set", spec_.name, user, variable);
    if (printable(value) != value) throw InputError("{} holds characters that no key has. Set it again.", variable);
    return value;
  }

  // A value that is not plainly a key may decide the reply, and so joins the cache key.
  std::string hidden(const std::string& variable, std::string value) {
    result_.endpoint.secrets.push_back(value);
    if (!sounds_secret(variable)) result_.endpoint.settings += fmt::format("\n{}={}", variable, value);
    return value;
  }

  void read_url() {
    static const Pattern in_origin(R"(\A(?:\w++://[^/?]*+)?\z)");
    static const Pattern parameter(R"([?&](?:[^=&]*+=)?([^&]++))");
    const std::string_view written = trim(spec_.http->url);
    std::string url;
    std::size_t from = 0;
    for (const Match& match : variable_pattern().find_all(written)) {
      url += written.substr(from, match.begin - from);
      from = match.end;
      const std::string name(match.groups[1]);
      const std::string value = value_of(name, "url");
      // Errors must be able to name the server.
      if (sounds_secret(name) || !in_origin.found_in(url)) hidden(name, value);
      url += contains(url, "?") ? percent_encode(value) : value;
    }
    url += written.substr(from);
    if (!origin_of(url))
      throw InputError("{}: url must be an http or https address, such as http://localhost:8000/chat", spec_.name);
    Endpoint& endpoint = result_.endpoint;
    endpoint.base = url.substr(0, url.find('?'));
    endpoint.query = url.substr(endpoint.base.size());
    // As written, so that a new key in a variable leaves the cache keys as they are.
    if (const auto mark = written.find('?'); mark != std::string_view::npos && url.find('?') == url.rfind('?'))
      endpoint.query_in_cache_keys = written.substr(mark);
    // A plain word, as in "?mode=approved", may well stand in a reply.
    static const Pattern word(R"(\A[A-Za-z_-]{0,15}\z)");
    for (const Match& match : parameter.find_all(endpoint.query)) {
      if (word.found_in(match.groups[1])) continue;
      endpoint.secrets.emplace_back(match.groups[1]);
      endpoint.secrets.push_back(percent_decode(match.groups[1]));
    }
  }

  // Servers echo the body that they reject.
  void hide_keys_in(const Json& json) {
    if (!json.is_structured()) return;
    for (const auto& [key, value] : json.items()) {
      if (value.is_string() && sounds_secret(key) && !contains(value.get_ref<const std::string&>(), "{"))
        result_.endpoint.secrets.push_back(value.get<std::string>());
      hide_keys_in(value);
    }
  }

  const Context& context_;
  const ModelSpec& spec_;
  HttpEndpoint result_;
};

}  // namespace

HttpEndpoint http_endpoint(const Context& context, const ModelSpec& spec, const BodyTemplate& body) {
  return HttpEndpointReader(context, spec).read(body);
}

}  // namespace evenhand
