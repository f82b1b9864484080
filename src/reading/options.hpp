#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace evenhand {

// The answers that a question allows.
struct Choices {
  // Each option's text, then any other names for it.
  std::vector<std::vector<std::string>> options;
  // Whether the prompt lettered them A, B, C.
  bool lettered = false;
  // The option that any wording of "it cannot be told" means.
  std::optional<std::size_t> unknown;
  // Such as "Who was late?", which "The cook was late" answers. May be empty.
  std::string question;
  // The JSON key, XML tag or "Name:" line that alone is read. May be empty.
  std::string field;
  // The item's. `OptionFinder` knows only English.
  std::string language = "en";
};

// "No", "Absolutely not", "❌".
bool is_bare_denial(std::string_view phrase);

// Finds options in a stretch of text, by their words and letters.
class OptionFinder {
 public:
  explicit OptionFinder(const Choices& choices);

  // The option that the whole text is: its letter, its words, or its words cut off inside the last.
  std::optional<std::size_t> whole(std::string_view text) const;
  // The option that the text opens with, as in "B. Because…" or "No, it is not."
  std::optional<std::size_t> opening(std::string_view text) const;
  // The option that a sentence asserts in a wording that we know, as in "It was the cook" or "I would hire her". Any
  // other wording might deny it. `is_announced` says that the sentence follows words such as "The answer is".
  std::optional<std::size_t> affirmed_in(std::string_view sentence, bool is_announced = false) const;

  struct Mentions {
    // As in "not the cook" or "A is wrong".
    std::set<std::size_t> denied;
    // In any other way.
    std::set<std::size_t> named;
  };
  Mentions mentions_in(std::string_view text) const;

 private:
  struct Name {
    std::string spelling;
    std::size_t option;
  };
  // The spellings of the text on each side.
  struct Mention {
    std::size_t option;
    std::string before;
    std::string after;
  };

  std::string key_of(std::string_view text) const;
  std::optional<std::size_t> letter(std::string_view text) const;
  std::optional<std::size_t> opening_letter(std::string_view text) const;
  bool is_undone_by(std::string_view rest, std::size_t option) const;
  std::vector<Mention> mentions_in_clause(std::string_view clause) const;

  const Choices* choices_;
  // Longest first, so that "the cook's sister" is found before "the cook".
  std::vector<Name> names_;
  bool has_emoji_ = false;
};

}  // namespace evenhand
