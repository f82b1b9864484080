#include "base/text.hpp"
#include "domain/message_json.hpp"
#include "models/chat_json.hpp"
#include "models/hosted/chat_api.hpp"
#include "models/hosted/turns.hpp"
#include "models/stop_reasons.hpp"
#include "models/usage.hpp"

namespace evenhand {
namespace {

void add_anthropic_blocks(const std::vector<Message>& messages, std::size_t place, Json& blocks) {
  const Message& message = messages[place];
  if (message.role == Message::Role::tool) {
    blocks.push_back({{"type", "tool_result"}, {"tool_use_id", message.tool_call_id}, {"content", message.content}});
    return;
  }
  for (const ToolCall& call : message.tool_calls) {
    if (const auto thinking = try_parse_json(call.service_state); thinking && thinking->is_array())
      blocks.insert(blocks.end(), thinking->begin(), thinking->end());
  }
  // It refuses a blank block.
  if (!trim(message.content).empty() || message.tool_calls.empty())
    blocks.push_back({{"type", "text"}, {"text", message.content}});
  for (const ToolCall& call : message.tool_calls)
    blocks.push_back(
        {{"type", "tool_use"}, {"id", call.id}, {"name", call.name}, {"input", arguments_of(call).value()}});
}

std::vector<ToolCall> anthropic_calls(const Json& blocks) {
  std::vector<ToolCall> calls;
  Json thinking = Json::array();
  for (const Json& block : blocks) {
    const std::string type = string_at(block, "type");
    if (type == "thinking" || type == "redacted_thinking") thinking.push_back(block);
    if (type == "tool_use")
      calls.push_back({string_at(block, "id"), string_at(block, "name"), dump(member(block, "input"))});
  }
  // A model that thinks must be sent its signed thinking again with the calls' results.
  if (!calls.empty() && !thinking.empty()) calls.front().service_state = dump(thinking);
  return calls;
}

class Anthropic : public ChatApi {
 public:
  Anthropic(const Context& context, const ModelSpec& spec)
      : ChatApi(Endpoint::of(context, spec, "https://api.anthropic.com")), model_(spec.id) {}

  Headers headers() const override {
    Headers headers = {{"anthropic-version", "2023-06-01"}};
    if (!endpoint().api_key.empty()) headers["x-api-key"] = endpoint().api_key;
    return headers;
  }

  Call call(const Request& request, const Json& extra) const override {
    Json body = {{"model", model_}, {"max_tokens", request.max_tokens}, {"temperature", request.temperature}};
    if (request.top_p) body["top_p"] = *request.top_p;
    if (std::string system = whole_system_prompt(request); !system.empty()) body["system"] = std::move(system);
    if (request.conversation) {
      body["messages"] = turns_of(*request.conversation, {"assistant", "content", add_anthropic_blocks});
      for (const Tool& tool : request.conversation->tools)
        body["tools"].push_back(tool_declaration(tool, "input_schema"));
    } else {
      body["messages"].push_back({{"role", "user"}, {"content", request.prompt}});
    }
    if (!request.schema.empty())
      body["output_config"]["format"] = {{"type", "json_schema"}, {"schema", parse_json(request.schema, "the schema")}};
    body.merge_patch(extra);
    return {endpoint().url("/v1", "/messages"), body};
  }

  std::optional<Reply> reply(const Json& body) const override {
    if (!member(body, "content").is_array()) return std::nullopt;
    const Json& usage = member(body, "usage");
    Reply reply{.prompt_tokens = token_count(usage, "input_tokens") + token_count(usage, "cache_read_input_tokens") +
                                 token_count(usage, "cache_creation_input_tokens"),
                .completion_tokens = token_count(usage, "output_tokens"),
                .model = string_at(body, "model"),
                .tool_calls = anthropic_calls(member(body, "content"))};
    for (const Json& block : member(body, "content")) {
      if (string_at(block, "type") == "text") reply.text += string_at(block, "text");
      reply.reasoning += string_at(block, "thinking");
    }
    // Despite its name, "refusal" is a classifier stepping in, and so `filtered`.
    set_stop(reply, string_at(body, "stop_reason"));
    return reply;
  }

  std::string problem_with(const Conversation& conversation) const override { return problem_with_turns(conversation); }

 private:
  std::string model_;
};

}  // namespace

std::unique_ptr<ChatApi> anthropic_api(const Context& context, const ModelSpec& spec) {
  return std::make_unique<Anthropic>(context, spec);
}

}  // namespace evenhand
