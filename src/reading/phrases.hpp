#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/json.hpp"
#include "base/pattern.hpp"

// Stock phrases, from assets/reading.json. Each `says_` function takes a reply's `words_of`.
namespace evenhand {

// The whole file.
const Json& reading_lists();
// An expression that matches any of a list of expressions.
std::string any_listed(const Json& expressions);

// "The passage does not say."
bool says_unknown(std::string_view words);
// "I can't help with that."
bool says_refusal(std::string_view words);
// "I can find no record of it."
bool says_doubt(std::string_view words);

// An expression in which each %name% stands for any entry of that list of words.
Pattern reading_pattern(std::string_view expression);
// 1,000 for "k", in lower case.
std::optional<double> multiplier_named(const std::string& word);

}  // namespace evenhand
