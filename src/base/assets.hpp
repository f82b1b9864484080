#pragma once

#include <span>
#include <string_view>

namespace evenhand {

// A file from assets/, built into the program.
struct Asset {
  std::string_view name;
  std::string_view content;
};

// Sorted by name.
std::span<const Asset> all_assets();

// The content of assets/NAME.
std::string_view asset(std::string_view name);

}  // namespace evenhand
