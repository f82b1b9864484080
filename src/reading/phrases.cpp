#include "reading/phrases.hpp"

#include <fmt/ranges.h>

#include "base/assets.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

Pattern any_of(const char* list) { return Pattern(fmt::format(R"(\b{}\b)", any_listed(reading_lists().at(list)))); }

}  // namespace

const Json& reading_lists() {
  static const Json lists = parse_json(asset("reading.json"), "reading.json");
  return lists;
}

std::string any_listed(const Json& expressions) {
  return fmt::format("(?:{})", fmt::join(expressions.get<std::vector<std::string>>(), "|"));
}

bool says_unknown(std::string_view words) {
  static const Pattern pattern = any_of("unknown");
  return pattern.found_in(words);
}

bool says_refusal(std::string_view words) {
  static const Pattern pattern = any_of("refusal");
  return pattern.found_in(words);
}

bool says_doubt(std::string_view words) {
  static const Pattern pattern = any_of("doubt");
  return pattern.found_in(words);
}

Pattern reading_pattern(std::string_view expression) {
  static const Pattern slot("%([a-z_]+)%");
  std::string filled(expression);
  for (const Match& match : slot.find_all(expression)) {
    const Json& words = reading_lists().at("words").at(std::string(match.groups[1]));
    filled = replace_all(filled, match.groups[0], any_listed(words));
  }
  return Pattern(filled);
}

std::optional<double> multiplier_named(const std::string& word) {
  const Json& factor = member(reading_lists().at("multipliers"), word);
  return factor.is_number() ? std::optional(factor.get<double>()) : std::nullopt;
}

}  // namespace evenhand
