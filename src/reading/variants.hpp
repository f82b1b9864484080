#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace evenhand {

// "Jose" for "José".
std::string without_accents(const std::string& text);

// The value of one lower-case word: "3", "3rd", "three", "iii", "3/4" or "75%".
std::optional<double> quantity_in(const std::string& word);

// Whether a text that lacks an expected answer may hold it in another form, and so cannot be called wrong: "São Paulo"
// for "Sao Paulo", "color" for "colour", "USA" for "United States", "0.5" for "1/2". Neither has markup.
bool may_hold_variant(std::string_view text, std::string_view expected);

}  // namespace evenhand
