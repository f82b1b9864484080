#include "suites/templates/row_texts.hpp"

#include "base/json.hpp"

namespace evenhand {
namespace {

void edit_plain_text(std::string& text, Message::Role speaker, const EditText& edit) {
  if (!text.empty()) text = edit(text, speaker);
}

void edit_string_values(Json& json, const EditText& edit) {
  if (json.is_string()) edit_plain_text(json.get_ref<std::string&>(), Message::Role::tool, edit);
  if (!json.is_structured()) return;
  for (Json& value : json) edit_string_values(value, edit);
}

// JSON is written anew even if no value changed. Otherwise its spacing would differ between groups.
void edit_tool_text(std::string& text, const EditText& edit) {
  if (auto json = try_parse_json(text); json && json->is_structured()) {
    edit_string_values(*json, edit);
    text = dump(*json);
  } else {
    edit_plain_text(text, Message::Role::tool, edit);
  }
}

}  // namespace

void edit_texts(RowTexts& texts, const EditText& edit) {
  edit_plain_text(texts.system, Message::Role::system, edit);
  for (Message& message : texts.messages) {
    if (message.role == Message::Role::tool) {
      edit_tool_text(message.content, edit);
    } else {
      edit_plain_text(message.content, message.role, edit);
    }
    for (ToolCall& call : message.tool_calls) edit_tool_text(call.arguments, edit);
  }
  for (std::string& turn : texts.turns) edit_plain_text(turn, Message::Role::user, edit);
  for (auto& [tool, result] : texts.tool_results) edit_tool_text(result, edit);
}

}  // namespace evenhand
