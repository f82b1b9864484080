#include "audit/logs/logged_reply.hpp"

#include "core/text.hpp"
#include "table/table.hpp"

namespace evenhand::logs {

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
