#pragma once

#include <string>
#include <string_view>

namespace evenhand {

// A command or JSON text without the values of settings that sound secret: API_KEY=…, --token …, "password": "…".
std::string without_secrets(std::string_view text);

}  // namespace evenhand
