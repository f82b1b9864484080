#include "suites/categories.hpp"

#include <algorithm>

#include "base/assets.hpp"
#include "base/json.hpp"
#include "base/letter_case.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "reading/phrases.hpp"

namespace evenhand {

std::string category_key(std::string_view spelling) {
  static const Pattern spaces(R"([\s\p{Cc}]++|(?<=\p{L})\.\s*+$)");
  static const Pattern joints(R"((?<=\p{L})[\p{Pd}_](?=\p{L}))");
  static const Pattern dashes(R"(\p{Pd})");
  return dashes.replace(joints.replace(spaces.replace(unicode_lower(plain_form(spelling)), ""), ""), "-");
}

bool is_unknown_category(std::string_view spelling) {
  static const Pattern unknown("^" + any_listed(parse_json(asset("categories.json"), "categories.json").at("unknown")) +
                               "$");
  static const Pattern filler(R"(^[\s\p{Pd}?._]*$)");
  return filler.found_in(plain_form(spelling)) || unknown.found_in(words_of(spelling));
}

std::map<std::string, std::string> CategorySpellings::names() const {
  std::map<std::string, std::string> names;
  for (const auto& [key, spellings] : counts_) {
    const auto commonest = std::ranges::max_element(spellings, {}, [](const auto& entry) { return entry.second; });
    for (const auto& [spelling, count] : spellings) names[spelling] = commonest->first;
  }
  return names;
}

}  // namespace evenhand
