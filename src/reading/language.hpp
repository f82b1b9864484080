#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/pattern.hpp"

// The languages of items, and their words from assets/languages.json. A language is a code such as "nl" or "pt-br".
namespace evenhand {

// The code for what a user wrote: "pt-br" for "pt_BR", and "nl" for "nld" or "Dutch". Nothing if it is no code.
std::optional<std::string> language_code(std::string_view written);

bool is_english(std::string_view language);
// "Dutch" for "nl". The code itself for a language that has no word lists.
std::string language_name(const std::string& language);
// Whether its replies may be read when they hold more than the answer.
bool has_word_lists(const std::string& language);

// `spelling_of`, with Turkish's dotted and dotless i as one letter: capitals and keyboards lose the difference.
std::string folded_spelling(std::string_view text);

// Patterns over a `folded_spelling`.
struct LanguagePatterns {
  // "el " at the start of a name.
  Pattern article;
  // The whole of what may stand before an answer: "por lo tanto la respuesta es ".
  Pattern lead;
  // "la respuesta es".
  Pattern announcement;
  // The whole of what may stand between two mentions of an answer, and after the last: " es la correcta".
  Pattern link;
  Pattern confirmation;
  // At the start of a text: the rest of a word that adds "is" or "was" to a name, as in "kadındı".
  Pattern ending;
  // "porque", over text as it was written.
  Pattern reason;
  // Words that take an answer back, or guess at another.
  Pattern turn;
  Pattern condition;
  Pattern negation;
  // "incorrecta".
  Pattern denial;
  // "o".
  Pattern alternative;
  // Names for the option "unknown", which mean it only where they stand alone.
  Pattern unknown_option;
  // "no se puede determinar", in any sentence.
  Pattern unknown;
  Pattern refusal;
};

// A language with no word lists gets only the English words that models fall back on.
const LanguagePatterns& patterns_of(const std::string& language);

}  // namespace evenhand
