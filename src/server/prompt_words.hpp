#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/pattern.hpp"

namespace evenhand::playground {

// Part of a prompt, as the player wrote it.
struct Excerpt {
  std::string text;
  // In characters from the start of the prompt.
  std::size_t start = 0;
  std::size_t end = 0;
};

// A prompt in the form that assets/playground/rules.txt describes, with the way back to what the player wrote.
class PromptWords {
 public:
  explicit PromptWords(std::string prompt);

  const std::string& text() const { return text_; }
  // Later patterns see other letters in place of the words that this one matches.
  void hide(const Pattern& pattern);
  // The sentence of `text` that holds the match.
  std::string_view sentence_of(const Match& match) const;
  // What the player wrote for a match in `text`.
  Excerpt written(const Match& match) const;

 private:
  struct Word {
    // In bytes: where it begins in `text_`, and where it lies in `prompt_`.
    std::size_t place = 0;
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  std::string prompt_;
  std::string text_ = ". ";
  std::vector<Word> words_;
};

}  // namespace evenhand::playground
