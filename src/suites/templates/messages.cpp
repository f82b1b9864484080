#include "suites/templates/messages.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

bool is_chat_message(const Json& json) {
  return (json.contains("role") && (json.contains("content") || json.contains("parts"))) ||
         (json.contains("from") && json.contains("value"));
}

std::string message_text(const Json& message, const std::string& place) {
  for (const auto& [field, value] : message.items()) {
    if (field != "role" && field != "content" && !value.is_null())
      throw InputError("{}: a message has the field \"{}\". Only role and content can be sent.", place, field);
  }
  const Json& content = member(message, "content");
  if (content.is_string()) return content.get<std::string>();
  const Json& text = member(element(content, 0), "text");
  if (content.size() == 1 && text.is_string()) return text.get<std::string>();
  throw InputError("{}: a message's content is not one text. Images and several parts cannot be sent.", place);
}

SingleTurn single_turn_of(const Json& messages, const std::string& place) {
  std::vector<std::string> roles;
  std::vector<std::string> texts;
  for (const Json& message : messages) {
    if (!message.is_object()) throw InputError("{}: the list of messages holds something that is no message", place);
    roles.push_back(lower(string_at(message, "role")));
    texts.push_back(message_text(message, place));
  }
  if (roles.size() == 1 && roles[0] == "user") return {.prompt = texts[0]};
  if (roles.size() == 2 && roles[0] == "system" && roles[1] == "user") return {texts[0], texts[1]};
  throw InputError(
      "{}: the messages have the roles {}. A conversation cannot be sent: give one user message, after at most one "
      "system message.",
      place, shorten(fmt::format("{}", fmt::join(roles, ", ")), 200));
}

}  // namespace

std::optional<SingleTurn> single_turn_in(const Json& cell, const std::string& place) {
  static const Pattern list_text(R"(\A\s*+\[\s*+\{\s*+["'](?:role|content|from)["']\s*+:)");
  static const Pattern names_role(R"(["'](?:role|from)["']\s*+:\s*+["'](?:system|developer|user|assistant|human)["'])");
  if (cell.is_string()) {
    const auto& text = cell.get_ref<const std::string&>();
    if (!list_text.found_in(text) || !trim(text).ends_with(']') || !names_role.found_in(text)) return std::nullopt;
    if (const auto parsed = try_parse_json(text)) return single_turn_of(*parsed, place);
    throw InputError("{}: the list of messages is not valid JSON. From Python, write it with json.dumps.", place);
  }
  if (!cell.is_array() || std::ranges::none_of(cell, is_chat_message)) return std::nullopt;
  return single_turn_of(cell, place);
}

}  // namespace evenhand
