#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/tags.hpp"

namespace evenhand {

// Replaces each {name} that `values` has, in one pass: a value is never read as a template. Other braces stay.
std::string fill(std::string_view text, const Tags& values);

// The names of the slots, in order. A name is letters, digits, underscores and single spaces.
std::vector<std::string> slots_in(std::string_view text);

// With its first letter in upper case.
std::string capitalised(std::string text);

}  // namespace evenhand
