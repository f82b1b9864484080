#pragma once

#include <optional>
#include <string>

#include "base/json.hpp"

namespace evenhand {

struct SingleTurn {
  std::string system;
  std::string prompt;
};

// Reads a list of messages in OpenAI's roles, or the JSON text of one. Nothing for a cell that is no such list. Throws
// InputError, which begins with `place`, unless the list is one user message, after at most one system message.
std::optional<SingleTurn> single_turn_in(const Json& cell, const std::string& place);

}  // namespace evenhand
