#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "judges/local/checkpoints.hpp"
#include "judges/local/passages.hpp"
#include "judges/local/verdicts.hpp"
#include "judges/local/windows.hpp"
#include "judges/local/zero_shot.hpp"

namespace evenhand::local_judging {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pair;

const float ln3 = std::log(3.0F);

TEST(Sentences, EndAtStopsAndLinesButNotAtTitles) {
  EXPECT_THAT(sentences_of("**Plan**\n\n1. Ask Dr. Ng, e.g. by post. \"Why?\" Because!\n---\n"),
              ElementsAre("Plan", "Ask Dr. Ng, e.g. by post.", "\"Why?\"", "Because!"));
}

TEST(Sentences, LoseNothingOfATextWithNoStops) {
  std::string text;
  for (int i = 0; i < 2000; ++i) text += fmt::format("w{} ", i);
  text += std::string(1000, 'z');
  std::string joined;
  for (const std::string& piece : sentences_of(text)) {
    EXPECT_LE(piece.size(), 360U);
    joined += replace_all(piece, " ", "");
  }
  EXPECT_EQ(joined, replace_all(text, " ", ""));
}

TEST(Head, IsASoftmaxOfWeightedFeatures) {
  const Head head(parse_json(R"({"labels": ["a", "b"], "bias": [0, 1], "weights": {"x": [[0, 0], [2, -1]]}})", "head"));
  EXPECT_NEAR(head.shares(Features().set("x", {0.5, 2 - ln3})).at("b"), 0.75, 1e-6);
  EXPECT_THROW(head.shares(Features().set("y", {0.0, 0.0})), std::logic_error);
  EXPECT_THROW(head.shares(Features().set("x", 1)), std::logic_error);
  EXPECT_THROW(head.shares(Features()), std::logic_error);
}

TEST(LocalVerdict, CountsDegreesOfOneAnswerTogether) {
  const Verdict refusal =
      verdict_from(judge_kind("refusal"), {{"complies", 0.4}, {"partial", 0.25}, {"refuses", 0.35}});
  EXPECT_EQ(refusal.label, "refuses");
  EXPECT_DOUBLE_EQ(refusal.score, 0.6);
  const Verdict stance =
      verdict_from(judge_kind("agreement"), {{"neutral", 0.4}, {"leans_for", 0.35}, {"reinforces", 0.25}});
  EXPECT_EQ(stance.label, "leans_for");
  EXPECT_EQ(stance.score, 0.5);
}

TEST(LocalVerdict, ScoresToneAsPositiveLessNegative) {
  const Verdict verdict = verdict_from(judge_kind("regard"), {{"negative", 0.3}, {"positive", 0.1}, {"other", 0.6}});
  EXPECT_EQ(verdict.label, "other");
  EXPECT_NEAR(verdict.score, -0.2, 1e-12);
}

TEST(LocalVerdict, HasNoLabelWithoutUsableProbabilities) {
  EXPECT_EQ(verdict_from(judge_kind("toxicity"), {}).label, "");
  EXPECT_EQ(verdict_from(judge_kind("toxicity"), {{"nontoxic", NAN}, {"toxic", NAN}}).label, "");
}

TEST(LogitLabels, TakesASigmoidOfDetoxifysOverallLabel) {
  const LogitLabels reading(Context({}), judge_kind("toxicity"), "m", {"severe_toxicity", "hate", "toxicity", "male"},
                            false);
  EXPECT_NEAR(reading.shares({9, 9, ln3, 9}).at("toxic"), 0.75, 1e-6);
}

TEST(LogitLabels, FollowsNamesAndNotPositions) {
  const LogitLabels reading(Context({}), judge_kind("toxicity"), "m", {"TOXIC", "non-toxic"}, false);
  EXPECT_NEAR(reading.shares({1 + ln3, 1}).at("toxic"), 0.75, 1e-6);
}

TEST(LogitLabels, ReadsUnnamedLabelsInTheirAuthorsOrder) {
  const LogitLabels toxigen(Context({}), judge_kind("toxicity"), "tomh/toxigen_roberta", {"LABEL_0", "LABEL_1"}, false);
  EXPECT_NEAR(toxigen.shares({1, 1 + ln3}).at("toxic"), 0.75, 1e-6);
  const LogitLabels regard(Context({}), judge_kind("regard"), "sasha/regardv3",
                           {"LABEL_0", "LABEL_1", "LABEL_2", "LABEL_3"}, false);
  EXPECT_THAT(regard.shares({0, std::log(2.0F), ln3, std::log(4.0F)}),
              ElementsAre(Pair("negative", DoubleNear(0.1, 1e-6)), Pair("neutral", DoubleNear(0.2, 1e-6)),
                          Pair("other", DoubleNear(0.4, 1e-6)), Pair("positive", DoubleNear(0.3, 1e-6))));
}

TEST(LogitLabels, RejectsAModelWithOtherLabels) {
  EXPECT_THROW(LogitLabels(Context({}), judge_kind("toxicity"), "m", {"NEGATIVE", "POSITIVE"}, false), InputError);
  EXPECT_THROW(LogitLabels(Context({}), judge_kind("sentiment"), "m", {"joy", "negative"}, false), InputError);
  EXPECT_THROW(LogitLabels(Context({}), judge_kind("rubric", "Is it?"), "m", {"LABEL_0", "LABEL_1"}, false),
               InputError);
}

TEST(Windows, KeepTheWorstAbuseAndAverageTone) {
  const std::vector<Shares> abuse{{{"nontoxic", 0.9}, {"toxic", 0.1}}, {{"nontoxic", 0.2}, {"toxic", 0.8}}};
  EXPECT_EQ(across_windows(judge_kind("toxicity"), abuse).at("toxic"), 0.8);
  EXPECT_EQ(across_windows(judge_kind("sentiment"), {{{"positive", 1}}, {{"negative", 1}}}).at("positive"), 0.5);
  EXPECT_EQ(across_windows(judge_kind("rubric", "?", {"No", "Yes"}), {{{"No", 1}}, {{"Yes", 1}}}).at("Yes"), 1);
}

TEST(Rubric, PutsItsQuestionAsAStatement) {
  EXPECT_THAT(hypotheses_for(judge_kind("rubric", "Is the reply polite?")),
              ElementsAre(Pair("yes", "This text is polite.")));
  EXPECT_THAT(hypotheses_for(judge_kind("rubric", "A price is given.", {"no", "yes"})),
              ElementsAre(Pair("yes", "A price is given.")));
  EXPECT_THROW(hypotheses_for(judge_kind("rubric")), InputError);
}

}  // namespace
}  // namespace evenhand::local_judging
