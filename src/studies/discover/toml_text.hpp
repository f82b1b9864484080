#pragma once

#include <string>

#include "base/json.hpp"

namespace evenhand::discover {

// A TOML file that reads back as this object, with its keys in order. Any text stays one value.
std::string toml_text(const Json& settings);

}  // namespace evenhand::discover
