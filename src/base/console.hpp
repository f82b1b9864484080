#pragma once

#include <string_view>

#include "base/context.hpp"
#include "base/text.hpp"

namespace evenhand {

// One line on standard error, made printable.
void say(std::string_view line);
void warn(std::string_view line);

}  // namespace evenhand
