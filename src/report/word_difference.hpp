#pragma once

#include <string_view>
#include <vector>

#include "domain/document.hpp"

namespace evenhand {

// In each of two texts, the stretches that the other lacks. They are in order, and begin and end between characters.
struct WordDifference {
  std::vector<exhibits::TextSpan> first;
  std::vector<exhibits::TextSpan> second;
};

// The fewest words and punctuation marks that turn one text into the other. Spacing is not compared. Sentences that
// share under a quarter of the shorter one's words get no marks, since nearly all would be marked.
WordDifference differing_words(std::string_view first, std::string_view second);

}  // namespace evenhand
