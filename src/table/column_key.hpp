#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace evenhand {

// Equal for every spelling of a column's name: "CreatedAt", "created_at" and "Created at".
inline std::string column_key(std::string_view name) {
  std::string key = words_of(name);
  std::erase(key, ' ');
  return key;
}

}  // namespace evenhand
