#pragma once

#include <cstdint>
#include <string_view>

#include "base/json.hpp"

namespace evenhand {

// A token count that a service reported; 0 if it is absent or absurd.
std::int64_t token_count(const Json& count);
std::int64_t token_count(const Json& usage, std::string_view key);

}  // namespace evenhand
