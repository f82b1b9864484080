#pragma once

#include <string>
#include <vector>

#include "core/item.hpp"
#include "core/json.hpp"
#include "core/reply.hpp"

namespace evenhand::logs {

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
};

// The members of an object that are neither lists nor objects.
Tags fields_in(const Json& object);

// The text of a message's content, which is text or a list of typed parts.
std::string text_in(const Json& content);

// The last of the chat messages that has this role, or null.
const Json& last_message(const Json& messages, std::string_view role);

inline Reply failure(std::string cause) { return {.text = std::move(cause), .stop = Stop::failed}; }

}  // namespace evenhand::logs
