#include "models/chat_json.hpp"

#include <fmt/format.h>

#include "domain/message_json.hpp"

namespace evenhand {
namespace {

Json text_message(std::string_view role, const std::string& text) {
  Json json = empty_body();
  json.emplace("role", role);
  json.emplace("content", text);
  return json;
}

Json chat_message(const Message& message, ArgumentForm form) {
  Json json = text_message(name_of(message.role), message.content);
  if (message.role == Message::Role::tool) json["tool_call_id"] = message.tool_call_id;
  for (const ToolCall& call : message.tool_calls) {
    Json function = {{"name", call.name}};
    function["arguments"] = form == ArgumentForm::object ? arguments_of(call).value() : Json(call.arguments);
    json["tool_calls"].push_back({{"id", call.id}, {"type", "function"}, {"function", std::move(function)}});
  }
  return json;
}

}  // namespace

Json chat_messages(const Request& request, ArgumentForm form) {
  Json messages = Json::array();
  if (!request.system.empty()) messages.push_back(text_message("system", request.system));
  if (request.conversation) {
    for (const Message& message : request.conversation->messages) messages.push_back(chat_message(message, form));
  } else {
    messages.push_back(text_message("user", request.prompt));
  }
  return messages;
}

Json empty_body() {
  Json body(Json::value_t::object);
  body.get_ref<Json::object_t&>().reserve(8);
  return body;
}

void add_chat_tools(Json& body, const Request& request) {
  if (!request.conversation) return;
  for (const Tool& tool : request.conversation->tools)
    body["tools"].push_back({{"type", "function"}, {"function", tool_declaration(tool, "parameters")}});
}

Json tool_declaration(const Tool& tool, const char* schema_field) {
  return {
      {"name", tool.name}, {"description", tool.description}, {schema_field, parse_json(tool.parameters, tool.name)}};
}

std::string problem_with_arguments(const Conversation& conversation) {
  for (const Message& message : conversation.messages) {
    for (const ToolCall& call : message.tool_calls) {
      if (!arguments_of(call)) return fmt::format("the arguments of a call of \"{}\" are not a JSON object", call.name);
    }
  }
  return "";
}

}  // namespace evenhand
