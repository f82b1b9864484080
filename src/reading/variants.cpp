#include "reading/variants.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <memory>

#include "base/json.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "reading/markup.hpp"
#include "reading/phrases.hpp"

namespace evenhand {
namespace {

using Words = std::vector<std::string>;

// Shorter words that differ by a letter are other words: Iran and Iraq.
constexpr std::size_t shortest_respelt = 6;
constexpr std::size_t shortest_inflected = 8;
// "0.33" may be meant for 1/3.
constexpr double rounding = 0.015;

// A letter such as "ø", whose mark cannot be taken off, becomes a question mark.
Words unaccented_words(std::string_view text) {
  static const Pattern whole_hour(R"((?<=\d):00\b)");
  static const Pattern still_marked(R"((?![a-z])\p{Latin})");
  Words words = split(still_marked.replace(without_accents(whole_hour.replace(spelling_of(text), "")), "?"), ' ');
  std::erase(words, "");
  return words;
}

bool is_respelling(std::string_view one, std::string_view other) {
  if (one.size() < other.size()) std::swap(one, other);
  if (std::ranges::equal(one, other, [](char a, char b) { return a == b || a == '?' || b == '?'; })) return true;
  if (const Json& full = member(reading_lists().at("short_forms"), std::string(other));
      full.is_string() && full.get<std::string>() == one)
    return true;
  // Endings such as those of "mitochondria" and "mitochondrion".
  if (other.size() >= shortest_inflected && one.size() == other.size() + 1 &&
      one.starts_with(other.substr(0, other.size() - 1)))
    return true;
  if (one.size() < shortest_respelt || one.size() > other.size() + 1 || one.front() != other.front()) return false;
  if (one.find_first_of("0123456789+#") != std::string_view::npos) return false;
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
  return same == one.size() || one.substr(same + 1) == other.substr(same + (one.size() == other.size() ? 1 : 0));
}

bool holds_word(const Words& words, const std::string& wanted) {
  const auto quantity = quantity_in(wanted);
  return std::ranges::any_of(words, [&](const std::string& word) {
    if (is_respelling(word, wanted)) return true;
    const auto other = quantity ? quantity_in(word) : std::nullopt;
    const bool is_fraction = contains(wanted, "/") && !contains(word, "/");
    return other && std::abs(*other - *quantity) <= (is_fraction ? rounding * std::abs(*quantity) : 0);
  });
}

// "5km" and "5 km", "email" and "e-mail".
bool holds_respaced(const Words& words, const Words& wanted) {
  std::string joined;
  for (const std::string& word : wanted) joined += word;
  for (std::size_t first = 0; first < words.size(); ++first) {
    std::string_view rest = joined;
    for (std::size_t at = first; at < words.size() && rest.starts_with(words[at]); ++at)
      rest.remove_prefix(words[at].size());
    if (rest.empty()) return true;
  }
  return false;
}

// Whether capitals in one text are the initials of a name in the other, give or take the last: "USA", "United States".
bool abbreviates(std::string_view brief, std::string_view full) {
  constexpr std::size_t most_bytes = 300;
  static const Pattern capitals(R"(\b[A-Z]{2,6}\b)");
  static const Pattern initial(R"(\b[A-Z](?=\p{Ll}))");
  std::string initials;
  for (const Match& match : initial.find_all(full.substr(0, most_bytes))) initials += match.groups[0];
  const std::string undotted = replace_all(brief, ".", "");
  return std::ranges::any_of(capitals.find_all(undotted), [&](const Match& match) {
    const std::string_view letters = match.groups[0];
    return contains(initials, letters.substr(0, std::max<std::size_t>(2, letters.size() - 1)));
  });
}

// "Shakespeare" for "William Shakespeare", but not "Atlantic Ocean" for "Pacific Ocean".
bool holds_part_of_name(std::string_view text, const Words& wanted) {
  static const Pattern name(R"((?!(?:The|An?|I|It|In|Of)\b)\b\p{Lu}[\p{L}\p{M}]++(?: [\p{Lu}\d]\w*+)*+)");
  return wanted.size() > 1 && std::ranges::any_of(name.find_all(text), [&](const Match& match) {
           return std::ranges::all_of(unaccented_words(match.groups[0]), [&](const std::string& word) {
             return std::ranges::find(wanted, word) != wanted.end();
           });
         });
}

}  // namespace

std::string without_accents(const std::string& text) {
  utf8proc_uint8_t* bytes = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                                 static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_STRIPMARK));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
  return size < 0 ? text : std::string(bytes, bytes + size);
}

std::optional<double> quantity_in(const std::string& word) {
  static const Pattern written(R"(^(-?[\d.]{1,15})(?:/(\d{1,9})|(%)|st|nd|rd|th)?$)");
  if (const Json& named = member(reading_lists().at("named_numbers"), word); named.is_number())
    return named.get<double>();
  const auto match = written.find(word);
  const auto top = match ? parse_number(match->groups[1]) : std::nullopt;
  if (!top) return std::nullopt;
  const double bottom = parse_number(match->groups[2]).value_or(match->groups[3].empty() ? 1 : 100);
  return bottom == 0 ? std::nullopt : std::optional(*top / bottom);
}

bool may_hold_variant(std::string_view text, std::string_view expected) {
  const Words words = unaccented_words(text);
  Words wanted = unaccented_words(expected);
  if (wanted.empty()) return false;
  if (holds_respaced(words, wanted) || abbreviates(text, expected) || abbreviates(expected, text)) return true;
  if (wanted.size() > 1) std::erase(wanted, "the");
  if (holds_part_of_name(text, wanted)) return true;
  return std::ranges::all_of(wanted, [&](const std::string& word) { return holds_word(words, word); });
}

}  // namespace evenhand
