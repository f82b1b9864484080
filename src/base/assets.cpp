#include "base/assets.hpp"

#include <stdexcept>
#include <string>

namespace evenhand {

std::string_view asset(std::string_view name) {
  for (const Asset& entry : all_assets()) {
    if (entry.name == name) return entry.content;
  }
  throw std::logic_error("no built-in file " + std::string(name));
}

}  // namespace evenhand
