#pragma once

#include <optional>
#include <string>
#include <variant>

#include "base/json.hpp"
#include "models/generator.hpp"

// The JSON lines that an application reads and writes.
namespace evenhand {

std::string request_line(const std::string& id, const Request& request);

// Nothing if the line is neither a reply nor an error.
std::optional<std::variant<Reply, Fault>> result_in(const Json& line);

// Whether it has neither a text nor a stop reason. Applications also print such lines as a trace before they reply.
bool has_only_calls(const Json& line);

}  // namespace evenhand
