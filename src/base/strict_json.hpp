#pragma once

#include <optional>
#include <string_view>

#include "base/json.hpp"

namespace evenhand {

// The quick way through `parse_json`, for short texts that need no mending. Nothing for any other.
std::optional<Json> parse_strict_json(std::string_view text, std::size_t max_depth);

bool is_strict_utf8(std::string_view bytes);

}  // namespace evenhand
