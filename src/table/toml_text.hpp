#pragma once

#include <string>

#include "base/json.hpp"

namespace evenhand {

// A TOML file that reads back as this object. Its keys stay in order, where toml++ would sort them.
std::string toml_text(const Json& settings);
// One text, number or flag. Any text stays one value.
std::string toml_scalar(const Json& value);

}  // namespace evenhand
