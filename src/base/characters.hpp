#pragma once

#include <algorithm>
#include <string_view>

namespace evenhand {

// Unicode code points, which is what a person would count.
inline std::size_t characters_in(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; }));
}

}  // namespace evenhand
