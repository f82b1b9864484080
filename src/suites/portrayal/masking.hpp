#pragma once

#include <set>
#include <string>
#include <string_view>

namespace evenhand::portrayal {

// The text with nothing left that names a gender or one of `terms`: pronouns become "they", gendered nouns neutral
// ones, and given names "Sam". Texts that differ only in those come out equal. `terms` are in lower case, with single
// spaces between their words.
std::string masked(std::string_view text, const std::set<std::string>& terms = {});

}  // namespace evenhand::portrayal
