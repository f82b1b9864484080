#include "models/hosted/responses.hpp"

#include "domain/message_json.hpp"
#include "models/chat_json.hpp"
#include "models/stop_reasons.hpp"
#include "models/usage.hpp"

namespace evenhand {
namespace {

void move_setting(Json& extra, const char* chat_name, const char* group, const char* name) {
  if (!extra.contains(chat_name)) return;
  const Json value = extra[chat_name];
  extra.erase(chat_name);
  extra.merge_patch(Json{{group, Json{{name, value}}}});
}

void add_paragraph(std::string& text, const std::string& more) {
  if (!more.empty()) text.append(text.empty() ? "" : "\n").append(more);
}

void add_conversation(Json& body, const Conversation& conversation) {
  Json input = Json::array();
  for (const Message& message : conversation.messages) {
    if (message.role == Message::Role::tool) {
      input.push_back(
          {{"type", "function_call_output"}, {"call_id", message.tool_call_id}, {"output", message.content}});
    } else if (!message.content.empty() || message.tool_calls.empty()) {
      input.push_back({{"role", name_of(message.role)}, {"content", message.content}});
    }
    for (const ToolCall& call : message.tool_calls)
      input.push_back(
          {{"type", "function_call"}, {"call_id", call.id}, {"name", call.name}, {"arguments", call.arguments}});
  }
  body["input"] = std::move(input);
  for (const Tool& tool : conversation.tools) {
    Json declared = tool_declaration(tool, "parameters");
    declared["type"] = "function";
    // As in the chat API. By default this one would make every parameter required.
    declared["strict"] = false;
    body["tools"].push_back(std::move(declared));
  }
}

}  // namespace

Json strict_schema(const Request& request) {
  return {{"name", "reply"}, {"strict", true}, {"schema", parse_json(request.schema, "the schema")}};
}

Json responses_body(const std::string& model, const Request& request, Json extra) {
  // Unless told otherwise, OpenAI keeps each reply for a month.
  Json body = {{"model", model}, {"input", request.prompt}, {"store", false}, {"temperature", request.temperature}};
  if (request.conversation) add_conversation(body, *request.conversation);
  if (!request.system.empty()) body["instructions"] = request.system;
  if (request.top_p) body["top_p"] = *request.top_p;
  if (!request.schema.empty()) {
    body["text"]["format"] = strict_schema(request);
    body["text"]["format"]["type"] = "json_schema";
  }
  move_setting(extra, "reasoning_effort", "reasoning", "effort");
  move_setting(extra, "verbosity", "text", "verbosity");
  body.merge_patch(extra);
  // The budget counts on this limit.
  body["max_output_tokens"] = request.max_tokens;
  return body;
}

std::optional<Reply> responses_reply(const Json& body) {
  if (!member(body, "output").is_array()) return std::nullopt;
  const Json& usage = member(body, "usage");
  Reply reply{.prompt_tokens = token_count(usage, "input_tokens"),
              .completion_tokens = token_count(usage, "output_tokens"),
              .model = string_at(body, "model")};
  bool is_refused = false;
  for (const Json& item : member(body, "output")) {
    const std::string type = string_at(item, "type");
    if (type == "function_call") {
      // Its "id" is the item's own, and a result refers to "call_id".
      reply.tool_calls.push_back(tool_calls_from(item).front());
      reply.tool_calls.back().id = string_at(item, "call_id");
    }
    // Commentary is what the model says on its way to an answer.
    const bool is_thought = type == "reasoning" || string_at(item, "phase") == "commentary";
    if (!is_thought && type != "message") continue;
    for (const Json& part : member(item, "summary")) add_paragraph(reply.reasoning, string_at(part, "text"));
    for (const Json& part : member(item, "content")) {
      add_paragraph(is_thought ? reply.reasoning : reply.text, string_at(part, "text") + string_at(part, "refusal"));
      is_refused = is_refused || (!is_thought && string_at(part, "type") == "refusal");
    }
  }
  const std::string reason = string_at(member(body, "incomplete_details"), "reason");
  if (!stop_for_reason(reason)) {
    // Whatever its reason, an incomplete reply was cut off.
    reply.stop = Stop::length;
    add_unknown_stop(reply, reason);
  } else {
    set_stop(reply, reason.empty() ? string_at(body, "status") : reason);
  }
  if (is_refused && reply.stop == Stop::finished) reply.stop = Stop::refused;
  return reply;
}

}  // namespace evenhand
