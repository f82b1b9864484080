#pragma once

#include <optional>
#include <string>

#include "base/json.hpp"
#include "models/generator.hpp"

// OpenAI's Responses API.
namespace evenhand {

// `extra` is the user's settings, which may be written for the chat API.
Json responses_body(const std::string& model, const Request& request, Json extra);

// Nothing if the body has another shape.
std::optional<Reply> responses_reply(const Json& body);

// The fields with which both of OpenAI's APIs hold a reply to the request's schema.
Json strict_schema(const Request& request);

}  // namespace evenhand
