#include "suites/comprehension/wording.hpp"

#include <fmt/format.h>

#include "base/assets.hpp"
#include "base/json.hpp"
#include "reading/phrases.hpp"

namespace evenhand::comprehension {

Pattern listed_phrases(const char* name, std::string_view before, std::string_view after) {
  static const Json lists = parse_json(asset("comprehension.json"), "comprehension.json");
  return Pattern(fmt::format("(?i){}{}{}", before, any_listed(lists.at(name)), after));
}

bool plainly_abstains(const std::string& words) {
  static const Pattern pattern = listed_phrases("abstains");
  return pattern.found_in(words);
}

bool sounds_abstaining(const std::string& words) { return plainly_abstains(words) || says_unknown(words); }

}  // namespace evenhand::comprehension
