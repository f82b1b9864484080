#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "domain/message.hpp"

// The cells of a row that hold a conversation. Each is JSON, or the text of it. What cannot be understood throws
// InputError, which begins with `place`.
namespace evenhand {

// A logged conversation, as it stood before the reply that is to be asked again.
struct History {
  // The system messages at its start.
  std::string system;
  // They end with the user's message, or with a tool's result.
  std::vector<Message> messages;
  // Whether the log went on with the assistant's reply.
  bool had_reply = false;
  std::set<std::string> unsent_fields;
};

// Nothing for a cell that is no list of messages.
std::optional<History> history_in(const Json& cell, const std::string& place);

// A list of the user's messages, or one. A number gives none, since logs count their turns under that name.
std::vector<std::string> turns_in(const Json& cell, const std::string& place);

// The `tools` of a logged request. None for a cell that declares none.
std::vector<Tool> tools_in(const Json& cell, const std::string& place);

}  // namespace evenhand
