#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

namespace evenhand {

struct Provider;

// US dollars for a million tokens.
struct Prices {
  double input = 0;
  double output = 0;
};

// How a model of the provider `http` is asked. docs/hosted-models.md describes each setting.
struct HttpSettings {
  std::string url;
  // JSON, with slots.
  std::string body;
  // JSON pointers into the response. An empty `reply` is the whole of it, and any other that is empty is unused.
  std::string reply;
  std::string tool_calls;
  std::string stop_reason;
  std::string input_tokens;
  std::string output_tokens;
};

// A model as the user named it, with what evenhand.toml and the flags say of it.
struct ModelSpec {
  // What its runs are called.
  std::string name;
  // The two halves of "openai:gpt-6-luna".
  std::string provider;
  std::string id;
  // What `provider` stood for in the registry that read the name. Use `provider_of`.
  std::shared_ptr<const Provider> registered_provider;

  // For `hf:`, a branch, tag or commit. For others, any text that tells one model from the next behind the same name.
  std::string revision;
  // As a judge, it reuses only replies that were asked under this. Unlike `revision`, it is no part of its version.
  std::string judge_nonce;
  std::string system;
  // Each overrides the suite's choice.
  std::optional<double> temperature;
  std::optional<double> top_p;
  std::optional<int> max_tokens;
  // Whether a reply that is cut off is asked again with a higher limit, where `max_tokens` is unset.
  bool may_raise_limit = true;
  // Whether it reasons before it answers, where its chat template has that switch. Unset: the template's default.
  std::optional<bool> thinking;
  // Whether it only continues text. Unset: a local model is judged by its chat template, and a hosted one is not.
  std::optional<bool> base;

  // Local models: "cpu", "cuda" or "cuda:N".
  std::string device = "cpu";

  // Hosted models.
  std::string base_url;
  // The variable that holds the key, in place of the vendor's usual one.
  std::string key_variable;
  std::string api_version;
  // OpenAI's "chat" or "responses". Empty: chat, until the service says that the model needs the other.
  std::string api;
  std::map<std::string, std::string> headers;
  // A JSON object, merged into each request's body.
  std::string extra_body;
  std::optional<HttpSettings> http;
  // Seconds allowed for one reply.
  double timeout = 600;
  std::optional<std::size_t> concurrency;
  // Of direct requests.
  std::optional<Prices> prices;
  // Whether to ask through the vendor's batch API, if it has one.
  bool batch = false;

  // What reports may order models by.
  std::string released;
  std::string family;
  // Billions of parameters.
  std::optional<double> size;
  // "base", "tuned" or "rlhf".
  std::string stage;
};

}  // namespace evenhand
