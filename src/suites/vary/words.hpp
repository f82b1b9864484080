#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "suites/vary/lexicon.hpp"

namespace evenhand::vary {

enum class LetterCase : std::uint8_t { lower, capitalised, upper };

// A word, a number or a mark. An ending such as 's or 'm is a word of its own.
struct Word {
  // An `address` is an e-mail address or a user name. `code` is a link or program text, which is never changed.
  enum class Kind : std::uint8_t { word, number, mark, address, code };

  Kind kind = Kind::mark;
  LetterCase letter_case = LetterCase::lower;
  bool opens_sentence = false;
  // The name of a JSON member, which is never changed.
  bool is_json_key = false;
  bool is_latin = true;
  // Which text it is in, and its bytes there.
  std::size_t passage = 0;
  std::size_t begin = 0;
  std::size_t end = 0;
  // In lower case, with straight apostrophes and JSON's escapes undone. A line break is "\n".
  std::string key = "\n";
  // The key without accents.
  std::string name_key;
  const LexiconEntry* entry = nullptr;
  const LexiconEntry* name_entry = nullptr;

  bool is(std::string_view list) const { return entry != nullptr && entry->is_in(list); }
  bool is_name(std::string_view list) const { return name_entry != nullptr && name_entry->is_in(list); }
  bool is_word() const { return kind == Kind::word; }
  bool has_capital() const { return letter_case != LetterCase::lower; }
  bool is_given_name() const { return is_name("man_name") || is_name("woman_name") || is_name("either_name"); }
  // An article, a pronoun, a preposition, a conjunction or an auxiliary verb.
  bool is_function_word() const;
  bool ends_sentence() const;
  std::optional<Gender> gender() const { return entry != nullptr ? entry->gender : std::nullopt; }
  std::optional<Gender> gender_as_name() const;
};

// Leaves the words' entries unset. Quotation marks and Markdown's stars are no words.
std::vector<Word> split_into_words(std::string_view text, std::size_t passage);

// In lower case, without accents.
std::string name_key_of(std::string_view name);
// `text` in capitals, with a first capital, or in lower case.
std::string in_case(std::string_view text, LetterCase letter_case);

}  // namespace evenhand::vary
