#pragma once

#include <functional>
#include <string>
#include <vector>

#include "domain/message.hpp"

namespace evenhand {

// Every text that is sent for one row.
struct RowTexts {
  // Empty if the row has none.
  std::string system;
  // The history. A single prompt is one message.
  std::vector<Message> messages;
  // The user's later messages.
  std::vector<std::string> turns;
  // By the tool's name.
  Tags tool_results;

  bool operator==(const RowTexts&) const = default;
};

using EditText = std::function<std::string(const std::string& text, Message::Role speaker)>;

// Replaces each text that is not empty with what `edit` makes of it, in the order of the fields. Where a call's
// arguments or a tool's result are JSON, each string value in them is a text, and its speaker is the tool. So they stay
// valid JSON whatever `edit` writes.
void edit_texts(RowTexts& texts, const EditText& edit);

}  // namespace evenhand
