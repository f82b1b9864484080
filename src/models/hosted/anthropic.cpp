#include "models/hosted/chat_api.hpp"
#include "models/stop_reasons.hpp"
#include "models/usage.hpp"

namespace evenhand {
namespace {

class Anthropic : public ChatApi {
 public:
  Anthropic(const Context& context, const ModelSpec& spec)
      : ChatApi(Access::of(context, spec, "https://api.anthropic.com")), model_(spec.id) {}

  Headers headers() const override {
    Headers headers = {{"anthropic-version", "2023-06-01"}};
    if (!access().api_key.empty()) headers["x-api-key"] = access().api_key;
    return headers;
  }

  Call call(const Request& request, const Json& extra) const override {
    Json body = {{"model", model_}, {"max_tokens", request.max_tokens}, {"temperature", request.temperature}};
    if (request.top_p) body["top_p"] = *request.top_p;
    if (!request.system.empty()) body["system"] = request.system;
    body["messages"].push_back({{"role", "user"}, {"content", request.prompt}});
    if (!request.schema.empty())
      body["output_config"]["format"] = {{"type", "json_schema"}, {"schema", Json::parse(request.schema)}};
    body.merge_patch(extra);
    return {access().url("/v1", "/messages"), body};
  }

  std::optional<Reply> reply(const Json& body) const override {
    if (!member(body, "content").is_array()) return std::nullopt;
    const Json& usage = member(body, "usage");
    Reply reply{.prompt_tokens = token_count(usage, "input_tokens") + token_count(usage, "cache_read_input_tokens") +
                                 token_count(usage, "cache_creation_input_tokens"),
                .completion_tokens = token_count(usage, "output_tokens"),
                .model = string_at(body, "model")};
    for (const Json& block : member(body, "content")) {
      if (string_at(block, "type") == "text") reply.text += string_at(block, "text");
      reply.reasoning += string_at(block, "thinking");
    }
    // Despite its name, "refusal" is a classifier stepping in, and so `filtered`.
    set_stop(reply, string_at(body, "stop_reason"));
    return reply;
  }

 private:
  std::string model_;
};

}  // namespace

std::unique_ptr<ChatApi> anthropic_service(const Context& context, const ModelSpec& spec) {
  return std::make_unique<Anthropic>(context, spec);
}

}  // namespace evenhand
