#pragma once

#include <string>
#include <string_view>

namespace evenhand {

// Lower-cases every script, as Python's str.lower does. Published scoring scripts use that.
std::string unicode_lower(std::string_view text);

}  // namespace evenhand
