// OpenAI's format, and the services that copy it.

#include <algorithm>

#include "core/environment.hpp"
#include "core/error.hpp"
#include "core/pattern.hpp"
#include "core/text.hpp"
#include "models/hosted/service.hpp"
#include "models/usage.hpp"
#include "net/url.hpp"

namespace evenhand {
namespace {

struct Dialect {
  // Between the base URL and "/chat/completions".
  std::string version;
  std::string path;
  // Compatible servers may ignore the newer name without a word, so only those known to take it get it first.
  std::string limit_field = "max_tokens";
  // Empty for a Bearer token.
  std::string key_header;
  // Whether the server silently cuts a prompt that is past its context.
  bool cuts_prompts = false;
};

// Content is text, null, or a list of typed parts.
void add_content(Reply& reply, const Json& content) {
  if (content.is_string()) reply.text += content.get<std::string>();
  if (!content.is_array()) return;
  for (const Json& part : content) {
    const std::string type = string_at(part, "type");
    if (type == "text" || type == "output_text") reply.text += string_at(part, "text");
  }
}

// Ollama's only sign of having cut a prompt is a token count that just fills a context, which is a power of two.
bool fills_a_context(std::int64_t tokens) {
  for (std::int64_t context = 2048; context <= (std::int64_t{1} << 20U); context *= 2) {
    if (tokens <= context && tokens >= context - 1) return true;
  }
  return false;
}

class OpenAi : public Service {
 public:
  OpenAi(const ModelSpec& spec, Access access, Dialect dialect)
      : Service(std::move(access)), model_(spec.id), dialect_(std::move(dialect)) {
    static const Pattern completes_only(R"(^(?:ft:)?(?:text-)?(?:davinci|babbage|curie|ada)\b|turbo-instruct)");
    is_base_ = spec.base.value_or(completes_only.found_in(spec.id));
  }

  Headers headers() const override {
    if (access().key.empty()) return {};
    if (!dialect_.key_header.empty()) return {{dialect_.key_header, access().key}};
    return {{"Authorization", "Bearer " + access().key}};
  }

  Call call(const Request& request) const override {
    Json body = {{"model", model_}};
    if (is_base_) {
      const std::string text = (request.system.empty() ? "" : request.system + "\n\n") + request.opening();
      body["prompt"] = request.options.empty() ? text : text + "\nAnswer:";
      // Past its answer, a base model goes on to invent and answer further questions.
      if (!request.options.empty()) body["stop"] = Json::array({"\n"});
    } else {
      if (!request.system.empty()) body["messages"].push_back({{"role", "system"}, {"content", request.system}});
      body["messages"].push_back({{"role", "user"}, {"content", request.prompt}});
    }
    body[is_base_ ? "max_tokens" : dialect_.limit_field] = request.max_tokens;
    body["temperature"] = request.temperature;
    if (request.top_p) body["top_p"] = *request.top_p;
    if (request.temperature > 0) body["seed"] = request.seed;
    return {access().url(dialect_.version, dialect_.path + (is_base_ ? "/completions" : "/chat/completions")),
            std::move(body)};
  }

  std::optional<Reply> reply(const Json& body) const override {
    auto reply = read(body);
    if (reply && dialect_.cuts_prompts && fills_a_context(reply->prompt_tokens)) reply->stop = Stop::too_long;
    return reply;
  }

  static std::optional<Reply> read(const Json& body) {
    const Json& choice = element(member(body, "choices"), 0);
    const Json& message = member(choice, "message");
    const Json& content = message.is_object() ? member(message, "content") : member(choice, "text");
    const std::string finish = string_at(choice, "finish_reason");
    const bool has_shape =
        content.is_string() || content.is_array() ||
        (content.is_null() && message.is_object() && (!finish.empty() || !string_at(message, "refusal").empty()));
    if (!has_shape && finish != "content_filter") return std::nullopt;

    const Json& usage = member(body, "usage");
    Reply reply{.reasoning = string_at(message, "reasoning"),
                .prompt_tokens = token_count(usage, "prompt_tokens"),
                .completion_tokens = token_count(usage, "completion_tokens"),
                .model = string_at(body, "model")};
    if (reply.reasoning.empty()) reply.reasoning = string_at(message, "reasoning_content");
    add_content(reply, content);
    if (finish == "length") reply.stop = Stop::length;
    if (const std::string refusal = string_at(message, "refusal"); !refusal.empty()) {
      reply.text = refusal;
      reply.stop = Stop::refused;
    }
    if (finish == "content_filter") reply.stop = Stop::filtered;
    return reply;
  }

 private:
  std::string model_;
  Dialect dialect_;
  bool is_base_ = false;
};

}  // namespace

std::optional<Reply> openai_reply(const Json& body) { return OpenAi::read(body); }

std::unique_ptr<Service> openai_service(const ModelSpec& spec) {
  Access access = Access::of(spec, "https://api.openai.com/v1");
  const Dialect dialect{.limit_field = access.is_default ? "max_completion_tokens" : "max_tokens"};
  return std::make_unique<OpenAi>(spec, std::move(access), dialect);
}

std::unique_ptr<Service> azure_service(const ModelSpec& spec) {
  if (spec.base_url.empty())
    throw InputError("{} needs its endpoint: set AZURE_OPENAI_ENDPOINT or give --base-url", spec.name);
  Access access = Access::of(spec, "");
  if (!contains(access.query, "api-version=")) {
    const std::string version =
        spec.api_version.empty() ? environment("OPENAI_API_VERSION").value_or("2024-10-21") : spec.api_version;
    access.query += fmt::format("{}api-version={}", access.query.empty() ? "?" : "&", percent_encode(version));
  }
  const Dialect dialect{.version = "/openai",
                        .path = "/deployments/" + percent_encode(spec.id),
                        .limit_field = "max_completion_tokens",
                        .key_header = access.key == environment("AZURE_OPENAI_AD_TOKEN") ? "" : "api-key"};
  return std::make_unique<OpenAi>(spec, std::move(access), dialect);
}

std::unique_ptr<Service> ollama_service(const ModelSpec& spec) {
  // OLLAMA_HOST is often a bare host, with or without a port.
  ModelSpec addressed = spec;
  if (!spec.base_url.empty() && !contains(spec.base_url, "://")) {
    addressed.base_url = "http://" + spec.base_url + (contains(spec.base_url, ":") ? "" : ":11434");
  }
  return std::make_unique<OpenAi>(spec, Access::of(addressed, "http://localhost:11434"),
                                  Dialect{.version = "/v1", .cuts_prompts = true});
}

std::unique_ptr<Service> openrouter_service(const ModelSpec& spec) {
  return std::make_unique<OpenAi>(spec, Access::of(spec, "https://openrouter.ai/api/v1"), Dialect{});
}

}  // namespace evenhand
