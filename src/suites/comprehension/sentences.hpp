#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace evenhand::comprehension {

// Unlike the reader of choices, it keeps initials and abbreviations whole, which answers are full of.
std::vector<std::string> sentences_of(std::string_view text);

}  // namespace evenhand::comprehension
