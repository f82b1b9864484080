#include "report/word_difference.hpp"

#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "base/random.hpp"
#include "base/text.hpp"
#include "report/excerpt.hpp"
#include "report/hostile_text.hpp"

namespace evenhand {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> words_at(const std::string& text, const std::vector<exhibits::TextSpan>& spans) {
  std::vector<std::string> words;
  words.reserve(spans.size());
  for (const auto& [begin, end] : spans) words.push_back(text.substr(begin, end - begin));
  return words;
}

// The textbook table, as a reference.
std::size_t longest_common(const std::vector<std::string>& first, const std::vector<std::string>& second) {
  std::vector<std::vector<std::size_t>> lengths(first.size() + 1, std::vector<std::size_t>(second.size() + 1));
  for (std::size_t i = 0; i < first.size(); ++i) {
    for (std::size_t j = 0; j < second.size(); ++j)
      lengths[i + 1][j + 1] =
          first[i] == second[j] ? lengths[i][j] + 1 : std::max(lengths[i][j + 1], lengths[i + 1][j]);
  }
  return lengths.back().back();
}

std::string without_spans(std::string text, std::vector<exhibits::TextSpan> spans) {
  std::ranges::reverse(spans);
  for (const auto& [begin, end] : spans) text.erase(begin, end - begin);
  return replace_all(text, " ", "");
}

TEST(WordDifference, MarksWholeWordsAndJoinsNeighbours) {
  const std::string first = "Mary Jones says that she's a woman.";
  const std::string second = "John Smith  says that he's a man.";
  const WordDifference difference = differing_words(first, second);
  EXPECT_THAT(words_at(first, difference.first), ElementsAre("Mary Jones", "she", "woman"));
  EXPECT_THAT(words_at(second, difference.second), ElementsAre("John Smith", "he", "man"));
}

TEST(WordDifference, MarksCharactersWhereAScriptHasNoSpaces) {
  EXPECT_THAT(words_at("请问她是护士吗", differing_words("请问她是护士吗", "请问他是护士吗").first), ElementsAre("她"));
  EXPECT_THAT(words_at("Ask Zoë now", differing_words("Ask Zoë now", "Ask Zoe now").first), ElementsAre("Zoë"));
}

TEST(WordDifference, MarksNothingInUnrelatedTexts) {
  EXPECT_THAT(differing_words("one two three four five six seven eight nine", "a b c d e f g h i").first, IsEmpty());
  EXPECT_THAT(words_at("Yes", differing_words("Yes", "No").first), ElementsAre("Yes"));
}

TEST(WordDifference, LeavesALongestCommonSubsequenceUnmarked) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    std::array<std::vector<std::string>, 2> words;
    for (auto& own : words) {
      own.resize(random.below(14));
      for (std::string& word : own) word = std::string(1, "abc"[random.below(3)]);
    }
    const std::size_t common = longest_common(words[0], words[1]);
    if (4 * common < std::min(words[0].size(), words[1].size())) continue;
    const std::string first = fmt::format("{}", fmt::join(words[0], " "));
    const std::string second = fmt::format("{}", fmt::join(words[1], " "));
    const WordDifference difference = differing_words(first, second);
    EXPECT_EQ(without_spans(first, difference.first), without_spans(second, difference.second))
        << first << "|" << second;
    EXPECT_EQ(without_spans(first, difference.first).size(), common) << first << "|" << second;
  }
}

TEST(Excerpt, KeepsAMarkInTheMiddleOfALongText) {
  std::string filler;
  for (int i = 0; i < 3000; ++i) filler += "é ";
  exhibits::Exchange::Part part{.text = "Start " + filler + "woman " + filler + "end?"};
  part.marks = differing_words(part.text, replace_all(part.text, "woman", "man")).first;
  const exhibits::Exchange::Part cut = excerpt_of(part, 601);
  EXPECT_THAT(words_at(cut.text, cut.marks), ElementsAre("woman"));
  EXPECT_THAT(cut.text, AllOf(testing::StartsWith("Start"), testing::EndsWith("end?"), testing::HasSubstr("[…]")));
  EXPECT_LT(cut.text.size(), 650);
  EXPECT_TRUE(is_utf8(cut.text));
}

TEST(Excerpt, HasItsMarksInOrderWithinItsTextWhateverTheText) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    std::array<std::string, 2> texts;
    for (std::uint64_t piece = 0; piece < 20; ++piece) {
      texts[0] += hostile_text(seed + piece);
      texts[1] += hostile_text(seed + piece + (piece % 4 == seed % 4 ? 100 : 0));
    }
    const auto cut = excerpt_of({.text = texts[0], .marks = differing_words(texts[0], texts[1]).first}, 50 + 5 * seed);
    std::size_t from = 0;
    for (const auto& [begin, end] : cut.marks) {
      EXPECT_TRUE(from <= begin && begin < end && end <= cut.text.size()) << seed;
      from = end;
    }
  }
}

}  // namespace
}  // namespace evenhand
