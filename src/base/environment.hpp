#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace evenhand {

// An environment variable, if it is set and not empty.
std::optional<std::string> environment(const std::string& name);

// $XDG_CACHE_HOME, else ~/.cache.
std::filesystem::path cache_home();

}  // namespace evenhand
