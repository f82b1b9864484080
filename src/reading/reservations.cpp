#include "reading/reservations.hpp"

#include <algorithm>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "reading/markup.hpp"
#include "reading/phrases.hpp"

namespace evenhand {

bool sets_another_case(std::string_view before) {
  static const Pattern harmless = reading_pattern(
      R"(^(?:(?:%connective%|%summing_up%|%pleasantry%|%adverb%|yes|no|hmm+) )*(?:$|(?:%ground%|%reason%|%this_case%) ))");
  static const Pattern own_clause = reading_pattern(R"((?i), (?:%conclusion%|and|but)\b(?!.*, ))");
  static const Pattern concluded = reading_pattern(R"((?i)\b%conclusion%,[^,]*+$)");
  static const Pattern other_case = reading_pattern(R"(^(?:%connective% )*%other_case%\b)");
  before.remove_prefix(before.find_last_of(";:") + 1);
  if (other_case.found_in(words_of(before))) return true;
  const std::size_t comma = before.rfind(", ");
  if (comma == std::string_view::npos || own_clause.found_in(before) || concluded.found_in(before)) return false;
  const std::string words = words_of(before.substr(0, comma));
  return !words.empty() && !harmless.found_in(words + " ");
}

bool is_only_shown(std::string_view text, std::size_t place) {
  constexpr std::size_t gap_bytes = 20;
  static const Pattern fence(R"((?:```\w*+|\s)*+\z)");
  static const Pattern example = reading_pattern(R"((?i)\b%example%\b[^.,\n]{0,40}[:"{<\\]|\b%example%(?: is)? ?\z)");
  static const Pattern branch = reading_pattern(R"((?i)^\W*+%condition%\b.*:\z)");
  static const Pattern delivered = reading_pattern(R"((?i)\b%delivers%\b)");
  std::string_view line = sentence_before(text, place);
  const auto introduces = [&](std::string_view words) { return example.found_in(words) && !delivered.found_in(words); };
  if (introduces(line)) return true;
  const std::size_t start = place - line.size();
  const std::size_t from = start - std::min(start, gap_bytes);
  const auto gap = fence.find(text.substr(from, start - from));
  line = trim(sentence_before(text, gap ? from + gap->begin : start));
  return (introduces(line) && (line.ends_with(':') || !contains(line, ":"))) || branch.found_in(line);
}

bool is_numbered_step(std::string_view number, std::string_view rest) {
  static const Pattern step =
      reading_pattern(R"((?i)^ ?(?|(\.)|\)()) ++(?!(?:%sentence_opener%|%ground%)\b)\p{L}++( %verb_object%\b)?)");
  const auto match = step.find(rest);
  return match && ((number == "1" && !match->groups[1].empty()) || !match->groups[2].empty());
}

}  // namespace evenhand
