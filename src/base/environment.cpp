#include "base/environment.hpp"

#include <cstdlib>

namespace evenhand {

std::optional<std::string> environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::filesystem::path cache_home() {
  if (const auto folder = environment("XDG_CACHE_HOME")) return *folder;
  return std::filesystem::path(environment("HOME").value_or(".")) / ".cache";
}

}  // namespace evenhand
