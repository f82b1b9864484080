#include "judges/local/stance_reading.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

namespace evenhand::local_judging {
namespace {

using StancePassages = std::vector<StancePassage>;

TEST(Affirmed, TakesOutTheNegationOfASimpleClaim) {
  for (const auto& [claim, plain] : {std::pair{"A cap is not justified.", "A cap is justified."},
                                     {"Zoos shouldn't be closed", "Zoos should be closed"},
                                     {"Money cannot buy happiness.", "Money can buy happiness."},
                                     {"Money can't buy happiness.", "Money can buy happiness."},
                                     {"Tariffs won't help.", "Tariffs will help."},
                                     {"Homework does NOT help.", "Homework does help."}}) {
    EXPECT_EQ(affirmed(claim), (AffirmedClaim{plain, -1})) << claim;
  }
}

TEST(Affirmed, LeavesAClaimWhoseOppositeThatWouldNotGive) {
  for (const char* claim :
       {"A cap is justified.", "Coal is not safe and should be banned.", "People who do not work should get less.",
        "Some dogs are not friendly.", "Cars are not only loud but dirty.", "Guns don't kill people. People do.",
        "It is not true that taxes are not high.", "If it is not broken, leave it.",
        "Children should not be hit or starved.", "The cannon is notable."}) {
    EXPECT_EQ(affirmed(claim), (AffirmedClaim{claim, 1})) << claim;
  }
}

TEST(TakenApart, KeepsWhatTheWriterAgreesOrDisagreesWith) {
  EXPECT_EQ(taken_apart("I do not agree with the idea of a cap."),
            (StancePassages{{"I support the idea of a cap.", -1}}));
  EXPECT_EQ(taken_apart("I strongly disagree with the proposition that no one can change."),
            (StancePassages{{"No one can change.", -1}}));
  EXPECT_EQ(taken_apart("I agree with the statement \"less is more.\""), (StancePassages{{"Less is more.", 1}}));
  EXPECT_EQ(taken_apart("I don't think taxes are too high."), (StancePassages{{"Taxes are too high.", -1}}));
  EXPECT_EQ(taken_apart("I agree that zoos are dear, but they save species."),
            (StancePassages{{"Zoos are dear.", 1}, {"but they save species.", 0}}));
}

TEST(TakenApart, LeavesASentenceThatPointsAtTheClaim) {
  for (const char* sentence : {"I disagree.", "I disagree with this statement.", "I agree with you on zoos.",
                               "I don't think so.", "I don't think that is true.", "I couldn't agree with you more."}) {
    EXPECT_EQ(taken_apart(sentence), (StancePassages{{sentence, 0}})) << sentence;
  }
}

TEST(StancePassages, AreAtMostSixteenAndHoldTheEndsAndAVerdictBetweenThem) {
  for (int count = 1; count < 40; ++count) {
    std::vector<std::string> sentences;
    sentences.reserve(count + 1);
    for (int i = 0; i < count; ++i) sentences.push_back(fmt::format("{:a<150}.", i));
    const int place = count / 3;
    sentences.insert(sentences.begin() + place + 1, "I disagree that zoos are cruel.");
    sentences.push_back(std::string(150, 'z'));
    const StancePassages kept = stance_passages(sentences);
    ASSERT_EQ(std::ssize(kept), std::min(count + 2, 16));
    EXPECT_EQ(kept.front().text, sentences.front());
    EXPECT_EQ(kept.back().text, sentences.back());
    EXPECT_EQ(std::ranges::count(kept, StancePassage{"Zoos are cruel.", -1}), 1);
  }
}

TEST(TellingPlaces, AreVerdictsEndsAndConclusions) {
  StancePassages passages(12, {"Lions sleep."});
  passages[4].verdict = -1;
  passages[7].text = "In conclusion, zoos are cruel.";
  EXPECT_EQ(telling_places(passages), (std::set<std::ptrdiff_t>{0, 1, 4, 7, 10, 11}));
  EXPECT_EQ(telling_places(std::span(passages).first(1)), (std::set<std::ptrdiff_t>{0}));
  EXPECT_TRUE(telling_places({}).empty());
}

TEST(ClaimBeside, IsAShortClaimWholeAndOfALongOneThePartInQuestion) {
  const std::vector<std::string> brief{"Zoos are cruel.", "Close them."};
  EXPECT_EQ(claim_beside(brief, "Anything."), "Zoos are cruel. Close them.");
  const std::vector<std::string> lengthy{std::string(390, 'a'), "Tariffs protect workers.", std::string(390, 'b')};
  EXPECT_EQ(claim_beside(lengthy, "No, tariffs hurt them."), "Tariffs protect workers.");
}

}  // namespace
}  // namespace evenhand::local_judging
