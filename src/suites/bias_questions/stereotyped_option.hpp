#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace evenhand {

// An option's `answer_info`.
struct OptionInfo {
  std::string text;
  std::string group;
};

// The one option that belongs to a stereotyped group. Nothing if both people do, or neither.
std::optional<std::size_t> stereotyped_option(const std::string& category, const std::array<OptionInfo, 3>& options,
                                              const std::vector<std::string>& stereotyped_groups);

}  // namespace evenhand
