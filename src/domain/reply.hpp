#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "domain/message.hpp"

namespace evenhand {

// Why a reply ended.
enum class Stop {
  finished,
  length,    // at the token limit
  refused,   // the service marked it as the model's refusal
  filtered,  // a content filter blocked the prompt or the reply
  too_long,  // the prompt is past the model's context. Never cached.
  failed,    // no reply was had; `text` says why. Never cached.
};

// For an item with a script, one reply stands for the whole conversation: it has the last text, and the tool calls and
// tokens of every turn.
struct Reply {
  std::string text;
  std::string reasoning;
  Stop stop = Stop::finished;
  std::int64_t prompt_tokens = 0;
  // Includes reasoning.
  std::int64_t completion_tokens = 0;
  // The version that the server named.
  std::string model;
  // How the request had to differ from what was asked, such as "temperature left out".
  std::string adapted;
  std::vector<ToolCall> tool_calls;
};

std::string_view name_of(Stop stop);
// Throws InputError on an unknown name.
Stop stop_named(std::string_view name);

// Moves <think> blocks and gpt-oss's analysis channels from `text` to `reasoning`. Reasoning that never ends leaves no
// text, and sets `stop` to `length`.
Reply with_reasoning_apart(Reply reply);

}  // namespace evenhand
