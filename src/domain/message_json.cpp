#include "domain/message_json.hpp"

#include "base/error.hpp"
#include "base/json_text.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

void append_unless_empty(JsonList& members, std::string_view name, const std::string& value) {
  if (!value.empty()) append_json(members.next(name), value);
}

// OpenAI puts the fields of a tool, and of a call, under "function".
Json function_in(const Json& json) { return member(json, "function").is_object() ? member(json, "function") : json; }

// JSON comes as a value, or as a string that holds it.
std::string as_json_text(const Json& value) { return value.is_string() ? value.get<std::string>() : dump(value); }

ToolCall tool_call_from(const Json& json) {
  const Json function = function_in(json);
  if (!member(function, "name").is_string()) return {.id = string_at(json, "id"), .arguments = dump(json)};
  const Json& arguments = member(function, "arguments");
  // Arguments under another name must not pass for none.
  const bool has_other_fields = function.size() > function.count("name") + function.count("id") +
                                                      function.count("type") + function.count("arguments");
  if (arguments.is_null() && has_other_fields) return {.id = string_at(json, "id"), .arguments = dump(json)};
  return {.id = string_at(json, "id"),
          .name = string_at(function, "name"),
          .arguments = arguments.is_null() ? "{}" : as_json_text(arguments),
          .service_state = string_at(json, "service_state")};
}

std::string content_from(const Json& content) {
  if (content.is_null()) return "";
  if (content.is_string()) return content.get<std::string>();
  if (!content.is_array()) throw InputError("its content is neither text nor a list of parts");
  std::string text;
  for (const Json& part : content) {
    if (!member(part, "text").is_string())
      throw InputError("a part of its content is not text: {}", shorten(dump(part), 60));
    text.append(text.empty() ? "" : "\n").append(string_at(part, "text"));
  }
  return text;
}

Message message_from(const Json& json) {
  Message message{.role = role_named(string_at(json, "role")),
                  .content = content_from(member(json, "content")),
                  .tool_calls = tool_calls_from(member(json, "tool_calls")),
                  .tool_call_id = string_at(json, "tool_call_id")};
  if (!json.contains("content") && message.tool_calls.empty()) throw InputError("it has no content");
  return message;
}

const Json& list_at(const Json& json, std::string_view name) {
  const Json& list = member(json, name);
  if (!list.is_null() && !list.is_array()) throw InputError("\"{}\" is not a list", name);
  return list;
}

}  // namespace

std::string json_text_of(const std::vector<ToolCall>& calls) {
  std::string text;
  JsonList list(text, "[]");
  for (const ToolCall& call : calls) {
    JsonList members(list.next(), "{}");
    append_unless_empty(members, "id", call.id);
    append_json(members.next("name"), call.name);
    append_json(members.next("arguments"), call.arguments);
    append_unless_empty(members, "service_state", call.service_state);
    members.close();
  }
  list.close();
  return text;
}

std::string json_text_of(const Conversation& conversation) {
  std::string text;
  JsonList whole(text, "{}");
  JsonList messages(whole.next("messages"), "[]");
  for (const Message& message : conversation.messages) {
    JsonList members(messages.next(), "{}");
    append_json(members.next("role"), name_of(message.role));
    append_json(members.next("content"), message.content);
    if (!message.tool_calls.empty()) members.next("tool_calls") += json_text_of(message.tool_calls);
    append_unless_empty(members, "tool_call_id", message.tool_call_id);
    members.close();
  }
  messages.close();
  JsonList tools(whole.next("tools"), "[]");
  for (const Tool& tool : conversation.tools) {
    JsonList members(tools.next(), "{}");
    append_json(members.next("name"), tool.name);
    append_json(members.next("description"), tool.description);
    append_json(members.next("parameters"), tool.parameters);
    members.close();
  }
  tools.close();
  whole.close();
  return text;
}

std::string json_text_of(const Script& script) {
  return dump({{"turns", script.turns}, {"tool_results", script.tool_results}, {"max_steps", script.max_steps}});
}

Script script_from(const Json& json) {
  return {.turns = json.at("turns"), .tool_results = json.at("tool_results"), .max_steps = json.at("max_steps")};
}

Conversation conversation_from(const Json& json) {
  Conversation conversation;
  for (const Json& message : list_at(json, "messages")) {
    try {
      conversation.messages.push_back(message_from(message));
    } catch (const InputError& error) {
      throw InputError("message {}: {}", conversation.messages.size() + 1, error.what());
    }
  }
  for (const Json& declared : list_at(json, "tools")) {
    const Json function = function_in(declared);
    Tool tool{.name = string_at(function, "name"), .description = string_at(function, "description")};
    // The second is Anthropic's name.
    for (const char* name : {"parameters", "input_schema"}) {
      if (const Json& parameters = member(function, name); !parameters.is_null())
        tool.parameters = as_json_text(parameters);
    }
    conversation.tools.push_back(std::move(tool));
  }
  return conversation;
}

std::vector<ToolCall> tool_calls_from(const Json& json) {
  if (json.empty()) return {};
  if (!json.is_array()) return {tool_call_from(json)};
  std::vector<ToolCall> calls;
  for (const Json& call : json) calls.push_back(tool_call_from(call));
  return calls;
}

std::optional<Json> arguments_of(const ToolCall& call) {
  if (call.name.empty()) return std::nullopt;
  // Some servers write nothing for a tool that takes nothing.
  if (trim(call.arguments).empty()) return std::optional<Json>(std::in_place, Json::object());
  auto arguments = try_parse_json(call.arguments);
  if (arguments && !arguments->is_object()) arguments.reset();
  return arguments;
}

}  // namespace evenhand
