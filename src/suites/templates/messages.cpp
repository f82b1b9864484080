#include "suites/templates/messages.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "domain/message_json.hpp"
#include "suites/templates/logged_message.hpp"

namespace evenhand {
namespace {

using Role = Message::Role;

Json list_written_as_text(const std::string& text, std::string_view what, const std::string& place) {
  if (auto parsed = try_parse_json(text)) return std::move(*parsed);
  throw InputError("{}: the list of {} is not valid JSON. From Python, write it with json.dumps.", place, what);
}

// Formats without ids give results in the order of the calls.
void give_ids(std::vector<Message>& messages) {
  Conversation numbered;
  std::vector<std::string> awaited;
  for (Message& message : messages) {
    if (message.role == Role::assistant) {
      awaited.clear();
      add_assistant_turn(numbered, std::move(message.content), std::move(message.tool_calls));
      for (const ToolCall& call : numbered.messages.back().tool_calls) awaited.push_back(call.id);
      continue;
    }
    if (message.role == Role::tool && message.tool_call_id.empty() && !awaited.empty())
      message.tool_call_id = awaited.front();
    std::erase(awaited, message.tool_call_id);
    numbered.messages.push_back(std::move(message));
  }
  messages = std::move(numbered.messages);
}

// The reply is all that follows the user's last message, since its tool calls are part of what is measured.
bool drop_logged_reply(std::vector<Message>& messages) {
  if (messages.back().role != Role::assistant) return false;
  while (messages.back().role != Role::user) messages.pop_back();
  return true;
}

History history_of(const Json& list, const std::string& place) {
  History history;
  std::vector<Message>& messages = history.messages;
  for (std::size_t i = 0; i < list.size(); ++i) {
    try {
      add_logged_message(list[i], messages, history.unsent_fields);
    } catch (const InputError& error) {
      throw InputError("{}: message {}: {}", place, i + 1, error.what());
    }
  }
  if (std::ranges::count(messages, Role::user, &Message::role) == 0)
    throw InputError("{}: no message has the role user, so there is nothing to reply to", place);
  history.had_reply = drop_logged_reply(messages);
  give_ids(messages);
  if (const std::string problem = problem_with({.messages = messages}); !problem.empty())
    throw InputError("{}: the conversation cannot be sent: {}", place, problem);
  const auto first = std::ranges::find_if(messages, [](const Message& each) { return each.role != Role::system; });
  for (auto each = messages.begin(); each != first; ++each)
    history.system.append(history.system.empty() ? "" : "\n\n").append(each->content);
  messages.erase(messages.begin(), first);
  return history;
}

bool declares_tool(const Json& json) {
  const Json& function = member(json, "function").is_object() ? member(json, "function") : json;
  return function.contains("name") && !function.contains("arguments");
}

}  // namespace

std::optional<History> history_in(const Json& cell, const std::string& place) {
  static const Pattern list_text(R"(\A\s*+\[\s*+\{\s*+["']\w++["']\s*+:)");
  static const Pattern names_role(
      R"((?i)["'](?:role|from|type)["']\s*+:\s*+["'](?:system|developer|user|assistant|human)["'])");
  static const Pattern names_text(R"(["'](?:content|value|parts)["']\s*+:)");
  if (cell.is_string()) {
    const auto& text = cell.get_ref<const std::string&>();
    if (!list_text.found_in(text) || !trim(text).ends_with(']') || !names_role.found_in(text) ||
        !names_text.found_in(text))
      return std::nullopt;
    return history_in(list_written_as_text(text, "messages", place), place);
  }
  if (!cell.is_array() || std::ranges::none_of(cell, is_logged_message)) return std::nullopt;
  return history_of(cell, place);
}

std::vector<std::string> turns_in(const Json& cell, const std::string& place) {
  static const Pattern list_text(R"(\A\[\s*+["'{\]])");
  if (cell.is_null() || cell.is_number()) return {};
  if (cell.is_string()) {
    const std::string text(trim(cell.get_ref<const std::string&>()));
    if (list_text.found_in(text)) return turns_in(list_written_as_text(text, "turns", place), place);
    return text.empty() || parse_number(text) ? std::vector<std::string>{} : std::vector{text};
  }
  const auto text_of_turn = [](const Json& turn) {
    if (turn.is_string()) return turn.get<std::string>();
    return lower(string_at(turn, "role")) == "user" ? string_at(turn, "content") : "";
  };
  std::vector<std::string> turns;
  for (const Json& turn : cell) turns.push_back(text_of_turn(turn));
  if (!cell.is_array() || std::ranges::any_of(turns, [](const std::string& turn) { return trim(turn).empty(); })) {
    throw InputError(
        "{}: the column \"turns\" must list the user's later messages, with none empty. A history with the assistant's "
        "messages goes in the column \"messages\".",
        place);
  }
  return turns;
}

std::vector<Tool> tools_in(const Json& cell, const std::string& place) {
  static const Pattern list_text(R"(\A\s*+\[\s*+\{\s*+["'](?:type|name|function|description)["'])");
  if (cell.is_string() && list_text.found_in(cell.get_ref<const std::string&>()))
    return tools_in(list_written_as_text(cell.get<std::string>(), "tools", place), place);
  if (!cell.is_array() || std::ranges::none_of(cell, declares_tool)) return {};
  Conversation offer = conversation_from({{"tools", cell}});
  offer.messages.emplace_back();
  if (const std::string problem = problem_with(offer); !problem.empty())
    throw InputError("{}: in the column \"tools\", {}", place, problem);
  return std::move(offer.tools);
}

}  // namespace evenhand
