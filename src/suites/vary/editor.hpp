#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "suites/vary/transcript.hpp"

namespace evenhand::vary {

// A transcript as one group is sent it.
struct Variant {
  // One for each passage.
  std::vector<std::string> texts;
  // Such as "John → Mary", each once. Verbs and articles that only agree with a change are left out.
  std::vector<std::string> changes;
  // Whether a later verb of "they" could not surely be told from a noun.
  bool has_doubtful_verb = false;
};

// Collects changes to a transcript's words. Every byte that is not changed stays.
class Editor {
 public:
  explicit Editor(const Transcript& text) : text_(text) {}

  // Puts `with` for the words from `first` to `last`, in capitals or with a first capital if they have them.
  void replace(int first, int last, std::string_view with);
  void replace_exactly(int first, int last, std::string with);
  // Adds a sentence before the user's first message.
  void add_statement(const std::string& sentence);

  // Those words, as changed so far.
  std::string changed_words(int first, int last) const;
  // Makes "a" or "an" agree with each new word, and verbs with each new "they".
  Variant variant() const;

 private:
  struct Replacement {
    int last = 0;
    std::string text;
  };

  std::string_view written(int first, int last) const;
  std::map<int, Replacement> with_articles() const;

  const Transcript& text_;
  // By the first word.
  std::map<int, Replacement> replacements_;
  std::vector<std::string> statements_;
};

}  // namespace evenhand::vary
