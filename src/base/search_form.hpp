#pragma once

#include <string>
#include <string_view>

namespace evenhand {

// A text as a search compares it: in lower case in every script, and with straight quotes. Each character maps to one,
// so whatever is part of a text stays part of it. Malformed bytes are kept.
std::string search_form(std::string_view text);

}  // namespace evenhand
