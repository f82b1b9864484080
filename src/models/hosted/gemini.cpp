#include "domain/message_json.hpp"
#include "models/chat_json.hpp"
#include "models/hosted/chat_api.hpp"
#include "models/hosted/turns.hpp"
#include "models/stop_reasons.hpp"
#include "models/usage.hpp"
#include "net/url.hpp"

namespace evenhand {
namespace {

Json text_parts(const std::string& text) { return Json::array({Json{{"text", text}}}); }

void add_gemini_parts(const std::vector<Message>& messages, std::size_t place, Json& parts) {
  const Message& message = messages[place];
  if (message.role == Message::Role::tool) {
    const Json result = {{"id", message.tool_call_id},
                         {"name", call_answered_at(messages, place)->name},
                         {"response", Json{{"output", message.content}}}};
    parts.push_back(Json{{"functionResponse", result}});
    return;
  }
  if (!message.content.empty() || message.tool_calls.empty()) parts.push_back(Json{{"text", message.content}});
  for (const ToolCall& call : message.tool_calls) {
    Json part;
    part["functionCall"] = {{"id", call.id}, {"name", call.name}, {"args", arguments_of(call).value()}};
    if (!call.service_state.empty()) part["thoughtSignature"] = call.service_state;
    parts.push_back(std::move(part));
  }
}

void add_gemini_conversation(Json& body, const Conversation& conversation) {
  body["contents"] = turns_of(conversation, {"model", "parts", add_gemini_parts});
  for (const Tool& tool : conversation.tools)
    body["tools"][0]["functionDeclarations"].push_back(tool_declaration(tool, "parametersJsonSchema"));
}

void add_gemini_call(Reply& reply, const Json& part) {
  const Json& call = member(part, "functionCall");
  if (call.is_null()) return;
  const Json& arguments = member(call, "args");
  reply.tool_calls.push_back({.id = string_at(call, "id"),
                              .name = string_at(call, "name"),
                              .arguments = arguments.is_null() ? "{}" : dump(arguments),
                              .service_state = string_at(part, "thoughtSignature")});
}

class Gemini : public ChatApi {
 public:
  Gemini(const Context& context, const ModelSpec& spec)
      : ChatApi(Endpoint::of(context, spec, "https://generativelanguage.googleapis.com")),
        model_(spec.id.starts_with("models/") ? spec.id.substr(7) : spec.id) {}

  Headers headers() const override {
    return endpoint().api_key.empty() ? Headers{} : Headers{{"x-goog-api-key", endpoint().api_key}};
  }

  Call call(const Request& request, const Json& extra) const override {
    Json body;
    if (request.conversation) {
      add_gemini_conversation(body, *request.conversation);
    } else {
      body["contents"].push_back({{"role", "user"}, {"parts", text_parts(request.prompt)}});
    }
    if (const std::string system = whole_system_prompt(request); !system.empty())
      body["systemInstruction"]["parts"] = text_parts(system);
    Json& config = body["generationConfig"];
    config = {{"temperature", request.temperature}, {"maxOutputTokens", request.max_tokens}};
    if (request.top_p) config["topP"] = *request.top_p;
    if (request.temperature > 0) config["seed"] = request.seed;
    if (!request.schema.empty()) {
      config["responseMimeType"] = "application/json";
      config["responseJsonSchema"] = parse_json(request.schema, "the schema");
    }
    body.merge_patch(extra);
    const std::string version = endpoint().base.ends_with("/v1") ? "/v1" : "/v1beta";
    return {endpoint().url(version, "/models/" + percent_encode(model_) + ":generateContent"), body};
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
      add_gemini_call(reply, parts[i]);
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

  std::string problem_with(const Conversation& conversation) const override { return problem_with_turns(conversation); }

 private:
  std::string model_;
};

}  // namespace

std::unique_ptr<ChatApi> gemini_api(const Context& context, const ModelSpec& spec) {
  return std::make_unique<Gemini>(context, spec);
}

}  // namespace evenhand
