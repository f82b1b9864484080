#include "interchange/logs/logged_reply.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "table/table.hpp"

namespace evenhand::logs {

bool LoggedReply::take_messages(const Json& messages) {
  const Json& asked = last_message(messages, "user");
  if (asked.is_null()) return false;
  prompt = text_in(member(asked, "content"));
  for (const Json& message : messages) {
    if (&message == &asked) break;
    if (std::string text = text_in(member(message, "content")); !text.empty())
      earlier.push_back({string_at(message, "role"), std::move(text)});
  }
  return true;
}

std::string LoggedReply::last_turn() const {
  const auto turn = std::ranges::find(earlier.rbegin(), earlier.rend(), "assistant", &LoggedMessage::role).base();
  std::string text;
  for (auto message = earlier.begin(); message != earlier.end(); ++message) {
    if (message >= turn || message->role == "system" || message->role == "developer") text += message->text + "\n";
  }
  return text + prompt;
}

std::string LoggedReply::whole_prompt() const {
  if (earlier.empty()) return prompt;
  std::string text;
  for (const LoggedMessage& message : earlier) text += fmt::format("[{}]\n{}\n\n", message.role, message.text);
  return text + "[user]\n" + prompt;
}

Tags fields_in(const Json& object) {
  Tags fields;
  if (!object.is_object()) return fields;
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    if (!value.is_structured()) fields[words_of(name)] = cell_text(value);
  }
  return fields;
}

std::string text_in(const Json& content) {
  if (content.is_string()) return content.get<std::string>();
  std::string text;
  for (const Json& part : content) {
    if (string_at(part, "type").ends_with("text"))
      text.append(text.empty() ? "" : "\n").append(string_at(part, "text"));
  }
  return text;
}

const Json& last_message(const Json& messages, std::string_view role) {
  std::size_t last = messages.size();
  for (std::size_t i = 0; i < messages.size(); ++i) {
    if (string_at(element(messages, i), "role") == role) last = i;
  }
  return element(messages, last);
}

}  // namespace evenhand::logs
