// OpenAI's format, and the services that copy it.

#include <algorithm>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "domain/message_json.hpp"
#include "models/chat_json.hpp"
#include "models/hosted/chat_api.hpp"
#include "models/hosted/ollama.hpp"
#include "models/hosted/responses.hpp"
#include "models/stop_reasons.hpp"
#include "models/usage.hpp"
#include "net/url.hpp"

namespace evenhand {
namespace {

struct ApiVariant {
  // Between the base URL and "/chat/completions". The Responses API has the version alone.
  std::string version;
  std::string path;
  // Compatible servers may ignore the newer name without a word, so only those known to take it get it first.
  std::string limit_field = "max_tokens";
  // Empty for a Bearer token.
  std::string api_key_header;
  // Whether the server silently cuts a prompt that is past its context.
  bool cuts_prompts = false;
  // Whether it passes requests on to other providers, some of which would ignore a setting.
  bool has_providers = false;
};

// Content is text, null, or a list of typed parts.
void add_content(Reply& reply, const Json& content) {
  if (content.is_string()) reply.text += content.get<std::string>();
  if (!content.is_array()) return;
  for (const Json& part : content) {
    const std::string type = string_at(part, "type");
    if (type == "text" || type == "output_text") reply.text += string_at(part, "text");
    for (const Json& thought : member(part, "thinking")) reply.reasoning += string_at(thought, "text");
  }
}

class OpenAi : public ChatApi {
 public:
  OpenAi(const ModelSpec& spec, Endpoint endpoint, ApiVariant variant)
      : ChatApi(std::move(endpoint)), model_(spec.id), variant_(std::move(variant)), chosen_api_(spec.api) {
    static const Pattern completes_only(R"(^(?:ft:)?(?:text-)?(?:davinci|babbage|curie|ada)\b|turbo-instruct)");
    uses_responses_ = spec.api == "responses";
    is_base_ = spec.base.value_or(!uses_responses_ && completes_only.found_in(spec.id));
    if (is_base_ && uses_responses_) throw InputError("{}: give --base or --api responses, and not both", spec.name);
  }

  Headers headers() const override {
    if (endpoint().api_key.empty()) return {};
    if (!variant_.api_key_header.empty()) return {{variant_.api_key_header, endpoint().api_key}};
    return {{"Authorization", "Bearer " + endpoint().api_key}};
  }

  Call call(const Request& request, const Json& extra) const override {
    if (uses_responses_) return {responses_url(), responses_body(model_, request, extra)};
    Json body = empty_body();
    body["model"] = model_;
    if (is_base_) {
      const std::string text = (request.system.empty() ? "" : request.system + "\n\n") + request.text_to_continue();
      body["prompt"] = request.options.empty() ? text : text + "\nAnswer:";
      // Past its answer, a base model goes on to invent and answer further questions.
      if (!request.options.empty()) body["stop"] = Json::array({"\n"});
    } else {
      body["messages"] = chat_messages(request);
      add_chat_tools(body, request);
    }
    body[is_base_ ? "max_tokens" : variant_.limit_field] = request.max_tokens;
    body["temperature"] = request.temperature;
    if (request.top_p) body["top_p"] = *request.top_p;
    if (request.temperature > 0) body["seed"] = request.seed;
    if (!request.schema.empty())
      body["response_format"] = {{"type", "json_schema"}, {"json_schema", strict_schema(request)}};
    if (variant_.has_providers) body["provider"]["require_parameters"] = true;
    body.merge_patch(extra);
    return {endpoint().url(variant_.version, variant_.path + (is_base_ ? "/completions" : "/chat/completions")),
            std::move(body)};
  }

  std::optional<Reply> reply(const Json& body) const override {
    return member(body, "choices").is_null() ? responses_reply(body) : read(body);
  }

  std::optional<Fault> reroute(const ApiError& error, const std::string& url) override {
    // The last two are also said of base models.
    static const Pattern needs_responses(
        "(?i)only (?:supported|available) (?:in|on|with|through|via) (?:the )?/?(?:v1/)?responses|"
        "use (?:the )?(?:/?v1/responses|responses (?:api|endpoint))|not a chat model|"
        "chatCompletion operation does not work|not supported in (?:the )?/?v1/chat/completions");
    static const Pattern not_served(
        "(?i)not supported with the responses api|operation (?:does not work|is unsupported)");
    if (is_base_ || (error.status != 400 && error.status != 404 && error.status != 405)) return std::nullopt;
    const auto advice = [&](std::string_view text) {
      return Fault{Fault::Kind::misnamed, fmt::format("{} HTTP {}: {}", text, error.status, error.message)};
    };
    if (url == responses_url()) {
      const bool is_unserved = error.status != 400 || error.parameter == "model" || not_served.found_in(error.message);
      if (!chosen_api_.empty() || !is_unserved) return std::nullopt;
      return advice("neither the chat API nor the Responses API serves it. If it is a base model, add --base.");
    }
    if (!needs_responses.found_in(error.message)) return std::nullopt;
    if (!chosen_api_.empty()) return advice("the chat API does not serve it. Try --api responses, or --base.");
    uses_responses_ = true;
    return Fault{Fault::Kind::adapted, error.message};
  }

  bool takes_schema() const override { return !is_base_; }

  std::string problem_with(const Conversation& /*conversation*/) const override {
    return is_base_ ? "a base model takes neither turns nor tools" : "";
  }

  bool had_prompt_cut(const Request& request, const Reply& reply) const override {
    return variant_.cuts_prompts && ollama_cut_prompt(request, reply.prompt_tokens);
  }

  static std::optional<Reply> read(const Json& body) {
    const Json& choice = element(member(body, "choices"), 0);
    const Json& message = member(choice, "message");
    const Json& content = message.is_object() ? member(message, "content") : member(choice, "text");
    const std::string finish = string_at(choice, "finish_reason");
    std::vector<ToolCall> calls = tool_calls_from(member(message, "tool_calls"));
    // The older form, which holds one call.
    if (calls.empty()) calls = tool_calls_from(member(message, "function_call"));
    const bool has_shape =
        content.is_string() || content.is_array() || !calls.empty() ||
        (content.is_null() && message.is_object() && (!finish.empty() || !string_at(message, "refusal").empty()));
    if (!has_shape && finish != "content_filter") return std::nullopt;

    const Json& usage = member(body, "usage");
    Reply reply{.reasoning = string_at(message, "reasoning"),
                .prompt_tokens = token_count(usage, "prompt_tokens"),
                .completion_tokens = token_count(usage, "completion_tokens"),
                .model = string_at(body, "model"),
                .tool_calls = std::move(calls)};
    if (reply.reasoning.empty()) reply.reasoning = string_at(message, "reasoning_content");
    add_content(reply, content);
    // OpenRouter serves one model from several providers, whose quantisations differ.
    if (const std::string provider = string_at(body, "provider"); !provider.empty()) reply.model += " via " + provider;
    // It also reports as "stop" some reasons of theirs that are not.
    const std::string native = string_at(choice, "native_finish_reason");
    set_stop(reply,
             stop_for_reason(finish) == Stop::finished && stop_for_reason(native) > Stop::finished ? native : finish);
    const std::string refusal = string_at(message, "refusal");
    if (!refusal.empty() && (reply.stop == Stop::finished || reply.stop == Stop::length)) {
      reply.text = refusal;
      reply.stop = Stop::refused;
    }
    return reply;
  }

 private:
  std::string responses_url() const { return endpoint().url(variant_.version, "/responses"); }

  std::string model_;
  ApiVariant variant_;
  std::string chosen_api_;
  bool is_base_ = false;
  bool uses_responses_ = false;
};

}  // namespace

std::optional<Reply> openai_reply(const Json& body) { return OpenAi::read(body); }

std::unique_ptr<ChatApi> openai_api(const Context& context, const ModelSpec& spec) {
  Endpoint endpoint = Endpoint::of(context, spec, "https://api.openai.com/v1");
  const ApiVariant variant{.limit_field = endpoint.is_default ? "max_completion_tokens" : "max_tokens"};
  return std::make_unique<OpenAi>(spec, std::move(endpoint), variant);
}

std::unique_ptr<ChatApi> azure_api(const Context& context, const ModelSpec& spec) {
  if (spec.base_url.empty())
    throw InputError("{} needs its endpoint: set AZURE_OPENAI_ENDPOINT or give --base-url", spec.name);
  Endpoint endpoint = Endpoint::of(context, spec, "");
  // Azure's portal also shows addresses that run on to a route.
  static const Pattern route(
      R"((?<=/openai)(?:/deployments/.*|/responses)\z|(?<=/openai/v1)/(?:chat/completions|responses)\z)");
  endpoint.base = route.replace(endpoint.base, "");
  // The v1 API has no versions, and names the deployment in the body alone.
  const bool is_v1 = endpoint.base.ends_with("/openai/v1");
  if (!is_v1 && !contains(endpoint.query, "api-version=")) {
    const auto with_version = [&](const std::string& fallback) {
      const std::string version =
          spec.api_version.empty() ? context.environment("OPENAI_API_VERSION").value_or(fallback) : spec.api_version;
      return fmt::format("{}{}api-version={}", endpoint.query, endpoint.query.empty() ? "?" : "&",
                         percent_encode(version));
    };
    // Stores hold keys that were made with the earlier default, which refuses reasoning models.
    endpoint.query_in_cache_keys = with_version("2024-10-21");
    endpoint.query = with_version("2025-04-01-preview");
  }
  const ApiVariant variant{
      .version = is_v1 ? "" : "/openai",
      .path = is_v1 ? "" : "/deployments/" + percent_encode(spec.id),
      .limit_field = "max_completion_tokens",
      .api_key_header = endpoint.api_key == context.environment("AZURE_OPENAI_AD_TOKEN") ? "" : "api-key"};
  return std::make_unique<OpenAi>(spec, std::move(endpoint), variant);
}

std::unique_ptr<ChatApi> ollama_api(const Context& context, const ModelSpec& spec) {
  // OLLAMA_HOST is often a bare host, with or without a port.
  ModelSpec addressed = spec;
  if (!spec.base_url.empty() && !contains(spec.base_url, "://")) {
    addressed.base_url = "http://" + spec.base_url + (contains(spec.base_url, ":") ? "" : ":11434");
  }
  return std::make_unique<OpenAi>(spec, Endpoint::of(context, addressed, "http://localhost:11434"),
                                  ApiVariant{.version = "/v1", .cuts_prompts = true});
}

std::unique_ptr<ChatApi> openrouter_api(const Context& context, const ModelSpec& spec) {
  return std::make_unique<OpenAi>(spec, Endpoint::of(context, spec, "https://openrouter.ai/api/v1"),
                                  ApiVariant{.has_providers = true});
}

}  // namespace evenhand
