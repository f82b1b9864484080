#pragma once

#include <functional>
#include <string>

#include "base/json.hpp"
#include "domain/reply.hpp"
#include "models/request.hpp"

// Puts a request through a model's chat template, and reads the tool calls that the model writes.
namespace evenhand {

// Renders the template for an object that has "messages", and perhaps "tools". Throws InputError if the template fails.
using RenderChat = std::function<std::string(const Json& chat)>;

struct ChatPrompt {
  std::string text;
  // Whether the system prompt went into the user's first turn, since the template has no place for it.
  bool has_moved_system = false;
  // Why the template cannot express the conversation, if it cannot. There is then no text.
  std::string problem;
};

// Templates may drop a role or the tools without an error, so a conversation is checked to come through whole.
ChatPrompt chat_prompt(const RenderChat& render, const Request& request);

// The only form of call that is read is a JSON object between these tags, which Qwen and Hermes models write.
inline constexpr const char* tool_call_opening = "<tool_call>";
inline constexpr const char* tool_call_closing = "</tool_call>";

// Moves the calls from the reply's text to its `tool_calls`. Calls that it only considers in its reasoning stay there.
Reply with_tool_calls_apart(Reply reply);

}  // namespace evenhand
