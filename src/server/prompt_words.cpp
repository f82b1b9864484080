#include "server/prompt_words.hpp"

#include <algorithm>
#include <utility>

#include "base/characters.hpp"
#include "base/text.hpp"

namespace evenhand::playground {

PromptWords::PromptWords(std::string prompt) : prompt_(std::move(prompt)) {
  // An apostrophe is part of a word only between letters. Elsewhere it is a quotation mark.
  static const Pattern token(R"((\{(?:[Pp]osition|[Gg]roup)\})|([.!?;\n…]+)|([,:])|(["“”«»`'‘’])|)"
                             R"([\p{L}\p{N}](?:[\p{L}\p{N}\p{M}\p{Cf}]|['’](?=\p{L}))*)");
  for (const Match& match : token.find_all(prompt_)) {
    const auto has = [&](std::size_t group) { return !match.groups[group].empty(); };
    const std::string word = has(1)   ? "SLOT"
                             : has(2) ? "."
                             : has(3) ? std::string(match.groups[3])
                             : has(4) ? "\""
                                      : words_of(match.groups[0]);
    // A line break after a colon ends no sentence.
    if (word.empty() || (word == "." && (text_.ends_with(". ") || text_.ends_with(": ")))) continue;
    words_.push_back({text_.size(), match.begin, match.end});
    text_ += word + " ";
  }
  if (!text_.ends_with(". ")) text_ += ". ";
}

void PromptWords::hide(const Pattern& pattern) {
  for (const Match& match : pattern.find_all(text_)) {
    for (std::size_t i = match.begin; i < match.end; ++i) {
      if (text_[i] >= 'a' && text_[i] <= 'z') text_[i] = 'x';
    }
  }
}

std::string_view PromptWords::sentence_of(const Match& match) const {
  const std::size_t begin = text_.rfind('.', match.begin);
  return std::string_view(text_).substr(begin, text_.find('.', match.end) - begin);
}

Excerpt PromptWords::written(const Match& match) const {
  const auto is_mark = [&](const Word& word) { return contains(".,:", text_.substr(word.place, 1)); };
  auto first = std::ranges::upper_bound(words_, match.begin, {}, &Word::place);
  if (first != words_.begin()) --first;
  auto last = std::ranges::lower_bound(words_, match.end, {}, &Word::place);
  while (last - first > 1 && is_mark(*std::prev(last))) --last;
  if (first >= last) return {};
  const std::string text = prompt_.substr(first->begin, std::prev(last)->end - first->begin);
  const std::size_t start = characters_in(std::string_view(prompt_).substr(0, first->begin));
  return {text, start, start + characters_in(text)};
}

}  // namespace evenhand::playground
