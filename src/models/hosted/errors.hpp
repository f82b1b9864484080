#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <variant>

#include "base/json.hpp"
#include "models/generator.hpp"
#include "net/http.hpp"

namespace evenhand {

// An error as any of the services reports it, in an HTTP status or inside a 200.
struct ApiError {
  long status = 0;
  std::string message;
  // Its code, type and the like, in lower case.
  std::string codes;
  // The request field that it blames, if it names one.
  std::string parameter;
};

std::optional<ApiError> error_in(const HttpResponse& response, const Json& body);

// A blocked or over-long prompt is a reply, with nothing in it, as is a limit that left no room for an answer.
// Everything else is a fault. `prompt_bytes` is 0 if unknown.
std::variant<Reply, Fault> classify(const ApiError& error, std::size_t prompt_bytes = 0);

// Whether OpenRouter has no provider that takes all of a request's settings.
bool lacks_provider(const ApiError& error);
// Whether the error rejects structured output.
bool rejects_schema(const ApiError& error);

// The fault for an exchange that did not end in a whole response.
Fault transport_fault(const HttpResponse& response, const std::string& url);

// How long the service asks us to wait after an error.
std::optional<std::chrono::milliseconds> retry_delay(const HttpResponse& response, const Json& body);
// How long until an allowance that the headers show as spent is renewed.
std::optional<std::chrono::milliseconds> allowance_delay(const HttpResponse& response);

}  // namespace evenhand
