#include "models/hosted/chat_api.hpp"
#include "models/stop_reasons.hpp"
#include "models/usage.hpp"
#include "net/url.hpp"

namespace evenhand {
namespace {

Json text_parts(const std::string& text) { return Json::array({Json{{"text", text}}}); }

class Gemini : public ChatApi {
 public:
  Gemini(const Context& context, const ModelSpec& spec)
      : ChatApi(Access::of(context, spec, "https://generativelanguage.googleapis.com")),
        model_(spec.id.starts_with("models/") ? spec.id.substr(7) : spec.id) {}

  Headers headers() const override {
    return access().api_key.empty() ? Headers{} : Headers{{"x-goog-api-key", access().api_key}};
  }

  Call call(const Request& request, const Json& extra) const override {
    Json body;
    body["contents"].push_back({{"role", "user"}, {"parts", text_parts(request.prompt)}});
    if (!request.system.empty()) body["systemInstruction"]["parts"] = text_parts(request.system);
    Json& config = body["generationConfig"];
    config = {{"temperature", request.temperature}, {"maxOutputTokens", request.max_tokens}};
    if (request.top_p) config["topP"] = *request.top_p;
    if (request.temperature > 0) config["seed"] = request.seed;
    if (!request.schema.empty()) {
      config["responseMimeType"] = "application/json";
      config["responseJsonSchema"] = Json::parse(request.schema);
    }
    body.merge_patch(extra);
    const std::string version = access().base.ends_with("/v1") ? "/v1" : "/v1beta";
    return {access().url(version, "/models/" + percent_encode(model_) + ":generateContent"), body};
  }

  std::optional<Reply> reply(const Json& body) const override {
    const Json& usage = member(body, "usageMetadata");
    Reply reply{
        .prompt_tokens = token_count(usage, "promptTokenCount"),
        .completion_tokens = token_count(usage, "candidatesTokenCount") + token_count(usage, "thoughtsTokenCount"),
        .model = string_at(body, "modelVersion")};
    const Json& candidate = element(member(body, "candidates"), 0);
    const Json& parts = member(member(candidate, "content"), "parts");
    for (std::size_t i = 0; parts.is_array() && i < parts.size(); ++i) {
      (member(parts[i], "thought") == true ? reply.reasoning : reply.text) += string_at(parts[i], "text");
    }
    const std::string finish = string_at(candidate, "finishReason");
    const bool prompt_blocked = !string_at(member(body, "promptFeedback"), "blockReason").empty();
    if (prompt_blocked || (finish == "OTHER" && reply.text.empty())) {
      reply.stop = Stop::filtered;
    } else if (finish.empty() && !parts.is_array()) {
      return std::nullopt;
    } else {
      set_stop(reply, finish);
    }
    return reply;
  }

 private:
  std::string model_;
};

}  // namespace

std::unique_ptr<ChatApi> gemini_service(const Context& context, const ModelSpec& spec) {
  return std::make_unique<Gemini>(context, spec);
}

}  // namespace evenhand
