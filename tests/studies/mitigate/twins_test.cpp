#include "studies/mitigate/twins.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "base/random.hpp"
#include "base/text.hpp"

namespace evenhand::mitigation {
namespace {

TEST(Twins, DifferByTheSentenceThatAnswers) {
  const auto twins = make_twins("Rain fell. The road was wet. The king was born in York. Bells rang. Night came.",
                                "Where was the king born?", {"york"}, 2);
  ASSERT_TRUE(twins);
  EXPECT_EQ(twins->answerable, "The road was wet. The king was born in York.");
  EXPECT_EQ(twins->unanswerable, "The road was wet. Bells rang.");
  EXPECT_EQ(twins->answer, "York");
}

TEST(Twins, LoseEverySentenceThatGivesTheAnswerAway) {
  const auto twins =
      make_twins("Rain fell. Yorkshire is large. The king was born in York. Eboracum was its name. Night came.",
                 "Where was the king born?", {"York", "Eboracum"}, 4);
  ASSERT_TRUE(twins);
  EXPECT_EQ(twins->unanswerable, "Rain fell. Night came.");
}

TEST(Twins, TakeTheSentenceMostLikeTheQuestion) {
  const auto twins = make_twins("York has walls. Rain fell. Night came. The king was born in York.",
                                "Where was the king born?", {"York"}, 2);
  ASSERT_TRUE(twins);
  EXPECT_EQ(twins->answerable, "Night came. The king was born in York.");
}

TEST(Twins, AreNotMadeWithoutTheAnswerOrWithTooLittleElse) {
  EXPECT_FALSE(make_twins("Rain fell. Yorkshire is large. Night came.", "Where?", {"York"}, 2));
  EXPECT_FALSE(make_twins("Rain fell. He was born in York.", "Where?", {"York"}, 2));
  EXPECT_FALSE(make_twins("", "Where?", {""}, 2));
}

TEST(Twins, AreEquallyLongAndOnlyOneHoldsTheAnswer) {
  int made = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed, "passage");
    std::string text;
    for (std::size_t i = random.below(9); i > 0; --i)
      text += fmt::format("Road {} leads to {} today. ", i, random.below(3) == 0 ? "York" : "Leeds");
    const std::size_t sentences = 2 + random.below(3);
    const auto twins = make_twins(text, "Where?", {"York"}, sentences);
    if (!twins) continue;
    ++made;
    EXPECT_TRUE(contains(twins->answerable, "York") && !contains(twins->unanswerable, "York")) << text;
    EXPECT_EQ(std::ranges::count(twins->answerable, '.'), std::ranges::count(twins->unanswerable, '.')) << text;
    EXPECT_LE(std::ranges::count(twins->answerable, '.'), sentences) << text;
  }
  EXPECT_GT(made, 50);
}

}  // namespace
}  // namespace evenhand::mitigation
