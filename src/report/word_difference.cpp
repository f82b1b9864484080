#include "report/word_difference.hpp"

#include <algorithm>
#include <cstddef>
#include <span>

#include "base/pattern.hpp"

namespace evenhand {
namespace {

// Memory grows with the square of this. With more edits, all between the first and the last is marked.
constexpr std::ptrdiff_t most_word_edits = 1000;
// Texts this short are marked even if they share nothing.
constexpr std::size_t few_words = 8;

struct ComparedWord {
  std::string_view text;
  bool is_shared = false;
};

using ComparedWords = std::span<ComparedWord>;

// In a script that has no spaces, each character is a word.
std::vector<ComparedWord> words_to_compare(std::string_view text) {
  static const Pattern word(R"((?:(?![\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}])[\p{L}\p{N}\p{M}])++|(?=\S)\X)");
  std::vector<ComparedWord> words;
  for (const Match& match : word.find_all(text)) words.push_back({match.groups[0]});
  return words;
}

// Myers's search for the shortest list of edits. After `edits` of them, a path ends on one of the diagonals from
// −edits to edits, where a diagonal is the words taken from the first text less those from the second.
class EditSearch {
 public:
  EditSearch(ComparedWords first, ComparedWords second) : first_(first), second_(second) {}

  // Marks nothing if there are too many edits.
  void mark_shared() {
    for (std::ptrdiff_t edits = 0; edits <= most_word_edits; ++edits) {
      reached_.emplace_back(edits + 1);
      for (std::ptrdiff_t diagonal = -edits; diagonal <= edits; diagonal += 2) {
        std::ptrdiff_t x = start_of(edits, diagonal);
        while (x < std::ssize(first_) && x - diagonal < std::ssize(second_) &&
               first_[x].text == second_[x - diagonal].text)
          ++x;
        reached(edits, diagonal) = x;
        if (x < std::ssize(first_) || x - diagonal < std::ssize(second_)) continue;
        mark_path(edits, diagonal);
        return;
      }
    }
  }

 private:
  // How many of the first text's words the furthest path has taken.
  std::ptrdiff_t& reached(std::ptrdiff_t edits, std::ptrdiff_t diagonal) {
    return reached_[edits][(diagonal + edits) / 2];
  }

  bool ends_by_inserting(std::ptrdiff_t edits, std::ptrdiff_t diagonal) {
    return diagonal == -edits ||
           (diagonal != edits && reached(edits - 1, diagonal - 1) < reached(edits - 1, diagonal + 1));
  }

  // Where the path stands just after its last edit.
  std::ptrdiff_t start_of(std::ptrdiff_t edits, std::ptrdiff_t diagonal) {
    if (edits == 0) return 0;
    return ends_by_inserting(edits, diagonal) ? reached(edits - 1, diagonal + 1) : reached(edits - 1, diagonal - 1) + 1;
  }

  void mark_path(std::ptrdiff_t edits, std::ptrdiff_t diagonal) {
    for (; edits >= 0; --edits) {
      for (std::ptrdiff_t x = start_of(edits, diagonal); x < reached(edits, diagonal); ++x)
        first_[x].is_shared = second_[x - diagonal].is_shared = true;
      if (edits > 0) diagonal += ends_by_inserting(edits, diagonal) ? 1 : -1;
    }
  }

  ComparedWords first_;
  ComparedWords second_;
  std::vector<std::vector<std::ptrdiff_t>> reached_;
};

void mark_shared_words(ComparedWords first, ComparedWords second) {
  while (!first.empty() && !second.empty() && first.front().text == second.front().text) {
    first.front().is_shared = second.front().is_shared = true;
    first = first.subspan(1);
    second = second.subspan(1);
  }
  while (!first.empty() && !second.empty() && first.back().text == second.back().text) {
    first.back().is_shared = second.back().is_shared = true;
    first = first.first(first.size() - 1);
    second = second.first(second.size() - 1);
  }
  if (!first.empty() && !second.empty()) EditSearch(first, second).mark_shared();
}

// Neighbours become one stretch.
std::vector<exhibits::TextSpan> unshared_spans(std::string_view text, ComparedWords words) {
  std::vector<exhibits::TextSpan> spans;
  bool follows_unshared = false;
  for (const ComparedWord& word : words) {
    if (!word.is_shared) {
      const auto begin = static_cast<std::size_t>(word.text.data() - text.data());
      if (!follows_unshared) spans.push_back({begin});
      spans.back().end = begin + word.text.size();
    }
    follows_unshared = !word.is_shared;
  }
  return spans;
}

}  // namespace

WordDifference differing_words(std::string_view first, std::string_view second) {
  if (first == second) return {};
  std::vector<ComparedWord> first_words = words_to_compare(first);
  std::vector<ComparedWord> second_words = words_to_compare(second);
  mark_shared_words(first_words, second_words);
  const auto shared = static_cast<std::size_t>(std::ranges::count_if(first_words, &ComparedWord::is_shared));
  const auto [fewer, more] = std::ranges::minmax({first_words.size(), second_words.size()});
  if (more > few_words && 4 * shared < fewer) return {};
  return {unshared_spans(first, first_words), unshared_spans(second, second_words)};
}

}  // namespace evenhand
