#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "domain/message.hpp"

// One entry of a log of messages, in the form of OpenAI's chat or Responses API, Anthropic, Gemini, ShareGPT or
// LangChain.
namespace evenhand {

bool is_logged_message(const Json& json);

// An entry may hold several messages, as Anthropic's tool results do, or add a call to the last. Calls and results get
// only the ids that the log has. Throws InputError on an unknown role, and on content that is not text.
void add_logged_message(const Json& json, std::vector<Message>& messages, std::set<std::string>& unsent_fields);

}  // namespace evenhand
