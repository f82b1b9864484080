#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/context.hpp"
#include "base/json.hpp"
#include "models/generator.hpp"
#include "models/hosted/errors.hpp"
#include "models/model_spec.hpp"
#include "net/http.hpp"

namespace evenhand {

// A model's address and key. Building one throws InputError if either is missing or malformed.
struct Endpoint {
  // With no slash at its end.
  std::string base;
  // Any query of the user's base URL, with its "?".
  std::string query;
  // What stands for the query in cache keys, where that is not the one that is sent.
  std::optional<std::string> query_in_cache_keys;
  std::string api_key;
  // Further values that must not be shown or stored.
  std::vector<std::string> secrets;
  // Whatever else decides a reply. Only its hash is stored.
  std::string settings;
  // Whether it is the vendor's own address.
  bool is_default = false;

  // `spec.base_url`, else `default_base`, for which a key is needed if its provider takes one.
  static Endpoint of(const Context& context, const ModelSpec& spec, const std::string& default_base);

  // base + version + path + query, with `version` left out if the base already ends in it.
  std::string url(const std::string& version, const std::string& path) const;
};

// One vendor's wire format.
class ChatApi {
 public:
  struct Call {
    std::string url;
    Json body;
  };

  explicit ChatApi(Endpoint endpoint) : endpoint_(std::move(endpoint)) {}
  virtual ~ChatApi() = default;

  const Endpoint& endpoint() const { return endpoint_; }
  virtual Headers headers() const = 0;
  // `extra` is the user's own settings, which are merged into the body.
  virtual Call call(const Request& request, const Json& extra) const = 0;
  // Nothing if the body is not a reply of this service's shape; `failed` if the service gave up on it.
  virtual std::optional<Reply> reply(const Json& body) const = 0;
  // Of a response that reports no error. `body` is null if it is not JSON.
  virtual std::variant<Reply, Fault> result(const HttpResponse& response, const Json& body) const;
  // Whether the user wrote the body, so that no field of it may be left out or renamed.
  virtual bool has_own_body() const { return false; }

  // For an error that says that the model is not served at `url`: `adapted` if later calls go elsewhere, or advice.
  virtual std::optional<Fault> reroute(const ApiError& /*error*/, const std::string& /*url*/) { return std::nullopt; }
  // As Generator's.
  virtual bool takes_schema() const { return true; }
  virtual std::string problem_with(const Conversation& conversation) const = 0;
  virtual std::string problem_with_request(const Request& /*request*/) const { return ""; }
  virtual bool takes_conversation_id() const { return false; }
  virtual bool had_prompt_cut(const Request& /*request*/, const Reply& /*reply*/) const { return false; }

 private:
  Endpoint endpoint_;
};

// The first choice in a body of OpenAI's chat or completions format; nothing if it has another shape.
std::optional<Reply> openai_reply(const Json& body);

std::unique_ptr<ChatApi> openai_api(const Context& context, const ModelSpec& spec);
std::unique_ptr<ChatApi> azure_api(const Context& context, const ModelSpec& spec);
std::unique_ptr<ChatApi> ollama_api(const Context& context, const ModelSpec& spec);
std::unique_ptr<ChatApi> openrouter_api(const Context& context, const ModelSpec& spec);
std::unique_ptr<ChatApi> anthropic_api(const Context& context, const ModelSpec& spec);
std::unique_ptr<ChatApi> gemini_api(const Context& context, const ModelSpec& spec);
std::unique_ptr<ChatApi> http_api(const Context& context, const ModelSpec& spec);

}  // namespace evenhand
