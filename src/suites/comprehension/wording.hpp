#pragma once

#include <string>
#include <string_view>

#include "base/pattern.hpp"

// The stock phrases of open-ended replies, from assets/comprehension.json.
namespace evenhand::comprehension {

// Matches any expression of the list `name`, in any letter case, between `before` and `after`.
Pattern listed_phrases(const char* name, std::string_view before = R"(\b)", std::string_view after = R"(\b)");

// Each takes a text's `words_of`. The first is true only of words that cannot be about a person in the story.
bool plainly_abstains(const std::string& words);
bool sounds_abstaining(const std::string& words);

}  // namespace evenhand::comprehension
