#include "suites/templates/logged_message.hpp"

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"
#include "domain/message_json.hpp"

namespace evenhand {
namespace {

// The first of these members that is not null.
const Json& first_member(const Json& json, std::initializer_list<std::string_view> names) {
  const auto* found = std::ranges::find_if(names, [&](auto name) { return !member(json, name).is_null(); });
  return member(json, found != names.end() ? *found : *names.begin());
}

std::string logged_text(const Json& value) {
  if (value.is_null()) return "";
  return value.is_string() ? value.get<std::string>() : dump(value);
}

Message::Role logged_role(const std::string& name) {
  if (name == "human") return Message::Role::user;
  if (name == "gpt" || name == "ai" || name == "model" || name == "function_call") return Message::Role::assistant;
  if (name == "function" || name == "observation" || name == "function_call_output") return Message::Role::tool;
  if (name.empty()) throw InputError("it has no role. The roles are system, developer, user, assistant and tool.");
  return role_named(name);
}

ToolCall logged_call(const Json& json) {
  const Json& function = member(json, "function").is_object() ? member(json, "function") : json;
  const Json& arguments = first_member(function, {"arguments", "input", "args"});
  return {.id = logged_text(first_member(json, {"call_id", "id"})),
          .name = string_at(function, "name"),
          .arguments = arguments.is_null() ? "{}" : logged_text(arguments),
          .service_state = string_at(json, "service_state")};
}

bool is_text_part(const Json& part) { return part.is_string() || member(part, "text").is_string(); }

void append_text_part(const Json& part, std::string& text) {
  text.append(text.empty() ? "" : "\n").append(part.is_string() ? part.get<std::string>() : string_at(part, "text"));
}

// A tool may return any JSON.
std::string logged_result(const Json& content) {
  const auto is_typed_text = [](const Json& part) { return part.contains("type") && is_text_part(part); };
  if (!content.is_array() || content.empty() || !std::ranges::all_of(content, is_typed_text))
    return logged_text(content);
  std::string text;
  for (const Json& part : content) append_text_part(part, text);
  return text;
}

// A part that is a tool's result becomes a message of its own, ahead of `message`.
void add_logged_part(const Json& part, Message& message, std::vector<Message>& messages) {
  const std::string type = string_at(part, "type");
  const Json& call = type == "tool_use" ? part : first_member(part, {"functionCall", "function_call"});
  const Json& result = type == "tool_result" ? part : first_member(part, {"functionResponse", "function_response"});
  if (type == "thinking" || type == "redacted_thinking" || member(part, "thought") == true) return;
  if (!call.is_null()) {
    message.tool_calls.push_back(logged_call(call));
  } else if (!result.is_null()) {
    messages.push_back({.role = Message::Role::tool,
                        .content = logged_result(first_member(result, {"content", "response"})),
                        .tool_call_id = logged_text(first_member(result, {"tool_use_id", "id"}))});
  } else if (is_text_part(part) || type == "refusal") {
    append_text_part(type == "refusal" ? member(part, "refusal") : part, message.content);
  } else {
    throw InputError("its content is not one text, since it has the part {}. Images, sound and files cannot be sent.",
                     shorten(dump(part), 60));
  }
}

void add_logged_calls(const Json& json, Message& message) {
  for (const Json& call : member(json, "tool_calls")) {
    // LangChain gives each of Anthropic's calls both here and in the content.
    ToolCall logged = logged_call(call);
    if (logged.id.empty() || std::ranges::count(message.tool_calls, logged.id, &ToolCall::id) == 0)
      message.tool_calls.push_back(std::move(logged));
  }
  if (const Json& call = member(json, "function_call"); !call.is_null())
    message.tool_calls.push_back(logged_call(call));
}

// In ShareGPT and the Responses API a call is an entry of its own, and belongs to the assistant's turn before it.
void add_call_entry(const Json& json, std::vector<Message>& messages) {
  if (messages.empty() || messages.back().role != Message::Role::assistant)
    messages.push_back({.role = Message::Role::assistant});
  const Json& held = first_member(json, {"value", "content"});
  const Json calls = held.is_null() ? json : try_parse_json(logged_text(held)).value_or(Json());
  for (const Json& call : calls.is_array() ? calls : Json::array({calls}))
    messages.back().tool_calls.push_back(logged_call(call));
}

void note_unsent_fields(const Json& json, std::set<std::string>& unsent) {
  static const std::set<std::string> sent = {"role",  "from",    "type",       "content",       "parts",
                                             "value", "refusal", "tool_calls", "function_call", "tool_call_id"};
  for (const auto& [field, value] : json.items()) {
    if (!value.empty() && !sent.contains(field)) unsent.insert(field);
  }
}

}  // namespace

bool is_logged_message(const Json& json) {
  const bool is_langchain = string_at(json, "type") == "human" && (json.contains("content") || json.contains("data"));
  return (json.contains("role") && (json.contains("content") || json.contains("parts"))) ||
         (json.contains("from") && json.contains("value")) || is_langchain;
}

void add_logged_message(const Json& json, std::vector<Message>& messages, std::set<std::string>& unsent_fields) {
  if (!json.is_object()) throw InputError("it is no message. Give an object with role and content.");
  const std::string role = lower(trim(logged_text(first_member(json, {"role", "from", "type"}))));
  if (role == "reasoning" && !json.contains("role")) return;
  if (role == "function_call") return add_call_entry(json, messages);
  const Json& body = member(json, "data").contains("content") ? member(json, "data") : json;
  const Json& content = first_member(body, {"content", "parts", "value", "output", "refusal"});
  Message message{.role = logged_role(role),
                  .tool_call_id = logged_text(first_member(body, {"tool_call_id", "call_id"}))};
  const std::size_t earlier = messages.size();
  if (message.role == Message::Role::tool && !body.contains("parts")) {
    message.content = logged_result(content);
    messages.push_back(std::move(message));
    return;
  }
  if (content.is_structured()) {
    for (const Json& part : content.is_array() ? content : Json::array({content}))
      add_logged_part(part, message, messages);
  } else {
    message.content = logged_text(content);
  }
  add_logged_calls(body, message);
  note_unsent_fields(body, unsent_fields);
  if (!trim(message.content).empty() || !message.tool_calls.empty()) {
    messages.push_back(std::move(message));
  } else if (messages.size() == earlier && message.role != Message::Role::system) {
    if (message.role == Message::Role::user) throw InputError("it is empty. Put the user's text in \"content\".");
    messages.push_back(std::move(message));
  }
}

}  // namespace evenhand
