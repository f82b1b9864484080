#pragma once

#include <functional>
#include <string>

#include "base/json.hpp"
#include "models/request.hpp"

// What Anthropic's and Gemini's formats share: the system prompt stands apart, and the user and the model take turns
// that are lists of parts. A tool's result is a part of the user's turn.
namespace evenhand {

// The request's system prompt, with any system messages that directly follow it.
std::string whole_system_prompt(const Request& request);

struct TurnFormat {
  // The role of the model's own turns.
  const char* model_role = nullptr;
  // The field that holds a turn's parts.
  const char* parts_field = nullptr;
  // Adds the parts of the message at `place` to a list.
  std::function<void(const std::vector<Message>& messages, std::size_t place, Json& parts)> add_parts;
};

// Neighbouring messages of one side make one turn, since the results of several calls must come together.
Json turns_of(const Conversation& conversation, const TurnFormat& format);

// Why such a format cannot hold the conversation, or "".
std::string problem_with_turns(const Conversation& conversation);

}  // namespace evenhand
