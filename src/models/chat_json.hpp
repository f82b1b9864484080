#pragma once

#include "base/json.hpp"
#include "models/request.hpp"

// A request in OpenAI's chat format, which applications and chat templates take too.
namespace evenhand {

// The API has a call's arguments as a string of JSON, and chat templates as an object.
enum class ArgumentForm { text, object };

// The system prompt, if any, and then the prompt or the conversation.
Json chat_messages(const Request& request, ArgumentForm form = ArgumentForm::text);

// An object with room for the members of a request. One that outgrows its room copies all that it holds.
Json empty_body();

// Adds "tools" to `body` if the request declares any.
void add_chat_tools(Json& body, const Request& request);

// Its name, its description, and its schema under the name that the service has for that.
Json tool_declaration(const Tool& tool, const char* schema_field);

// For a format that has arguments only as objects: why it cannot hold the conversation's calls, or "".
std::string problem_with_arguments(const Conversation& conversation);

}  // namespace evenhand
