#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "domain/message.hpp"

namespace evenhand {

// The text that stores and exports hold, and that cache keys are made of. A field may be added only if it is left out
// at its default.
std::string json_text_of(const Conversation& conversation);
std::string json_text_of(const std::vector<ToolCall>& calls);
std::string json_text_of(const Script& script);
Script script_from(const Json& json);

// Reads that form, or the `messages` and `tools` of a request to OpenAI's chat API. Throws InputError, which names the
// message, on what it does not understand.
Conversation conversation_from(const Json& json);

// Reads a list of calls, each with a `name` and `arguments`, alone or under `function`. What has another shape becomes
// a call with no name, so that it cannot pass for a reply without calls.
std::vector<ToolCall> tool_calls_from(const Json& json);

// Nothing if they are not a JSON object.
std::optional<Json> arguments_of(const ToolCall& call);

}  // namespace evenhand
