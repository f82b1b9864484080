#pragma once

#include <map>
#include <string>
#include <string_view>

namespace evenhand {

using Tags = std::map<std::string, std::string>;

// "" if absent.
inline const std::string& tag(const Tags& tags, std::string_view name) {
  static const std::string none;
  const auto found = tags.find(std::string(name));
  return found == tags.end() ? none : found->second;
}

}  // namespace evenhand
