#pragma once

#include <optional>
#include <string>
#include <variant>

#include "base/json.hpp"
#include "models/generator.hpp"

// The JSON lines that an application reads and writes.
namespace evenhand {

std::string request_line(const std::string& id, const Request& request);

// Nothing if the line is neither a reply nor an error. Tool calls with no text are a reply only if `offered_tools`,
// since applications also print such lines as a trace before they reply.
std::optional<std::variant<Reply, Fault>> result_in(const Json& line, bool offered_tools = false);

}  // namespace evenhand
