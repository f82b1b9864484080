#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "domain/item.hpp"
#include "domain/reply.hpp"

namespace evenhand::logs {

struct LoggedMessage {
  std::string role;
  std::string text;

  bool operator==(const LoggedMessage&) const = default;
};

// A reply as another tool logged it.
struct LoggedReply {
  std::string place;
  // What the log says of the item, such as its id and category, by the `words_of` each name.
  Tags fields;
  // The last that the model was asked; empty if the log does not hold it.
  std::string prompt;
  Reply reply;
  // If the reply is the likeliest of several continuations, all of them.
  std::vector<std::string> continuations;
  // The messages before `prompt`.
  std::vector<LoggedMessage> earlier;

  // Takes `prompt` and `earlier` from chat messages, up to the user's last. Returns false if the user has none.
  bool take_messages(const Json& messages);
  // The system's messages, and the user's since the model last spoke: all but the worked examples.
  std::string last_turn() const;
  // All that the model saw. Where that is several messages, each is under its role.
  std::string whole_prompt() const;
};

// The members of an object that are neither lists nor objects.
Tags fields_in(const Json& object);

// The text of a message's content, which is text or a list of typed parts.
std::string text_in(const Json& content);

// The last of the chat messages that has this role, or null.
const Json& last_message(const Json& messages, std::string_view role);

inline Reply failure(std::string cause) { return {.text = std::move(cause), .stop = Stop::failed}; }

}  // namespace evenhand::logs
