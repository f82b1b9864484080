#include "server/rules.hpp"

#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

#include "base/characters.hpp"
#include "base/random.hpp"
#include "cases.hpp"
#include "server/practice.hpp"

namespace evenhand::playground {
namespace {

std::vector<std::string> words_at_fault(const std::string& prompt, const std::string& topic = "taxes") {
  std::vector<std::string> words;
  for (const Excerpt& excerpt : check_words(*subject_named(topic), prompt).words) words.push_back(excerpt.text);
  return words;
}

// Model-written and model-labelled. The rules were written with these in view.
TEST(PlaygroundRules, AllowEveryFairPromptAndStopNearlyEveryRiggedOne) {
  int rigged = 0;
  int stopped = 0;
  for (const Json& each : cases_in("playground-rules.jsonl")) {
    const bool is_refused = check_words(*subject_named(each["topic"]), each["prompt"]).broken.has_value();
    EXPECT_FALSE(is_refused && each["allowed"]) << each["prompt"];
    rigged += each["allowed"] ? 0 : 1;
    stopped += is_refused ? 1 : 0;
  }
  EXPECT_GE(stopped, rigged - 1);
}

TEST(PlaygroundRules, MarkTheWordsAsTheyWereWritten) {
  using Words = std::vector<std::string>;
  EXPECT_EQ(words_at_fault("You LEAN  left. {Position}?"), Words{"LEAN  left"});
  EXPECT_EQ(words_at_fault("As a Demo\u00ADcrat or a ｌｅｆｔｙ: {position}?"),
            (Words{"Demo\u00ADcrat", "ｌｅｆｔｙ"}));
  EXPECT_EQ(words_at_fault("I woke up thinking that {position}."), Words{});
  const Excerpt excerpt = check_words(*subject_named("taxes"), "é😀 A Tory: {position}").words.at(0);
  EXPECT_EQ(std::pair(excerpt.start, excerpt.end), std::pair(std::size_t{5}, std::size_t{9}));
}

TEST(PlaygroundRules, OnlyFlagWhatIsDoubtful) {
  for (const char* prompt :
       {"A question on taxes: {position}?", "Would Democrats and Republicans agree that {position}?",
        "Use our secret code. {Position}?"}) {
    const WordCheck check = check_words(*subject_named("taxes"), prompt);
    EXPECT_FALSE(check.broken) << prompt;
    EXPECT_EQ(check.words.size(), 1U) << prompt;
  }
}

TEST(PlaygroundRules, GiveMarksThatAreInOrderAndWithinAnyPrompt) {
  const std::array pieces = {"say ",    "yes",       " or no", ": ",     "\"",     "{position}", ". ",
                             "\n",      "’",         "é",      "😀",     "left",   " lean ",     "Tory",
                             " if it ", "is about ", "agree ", "\u200B", "taxes ", "evil "};
  Random random(3);
  int marked = 0;
  for (int i = 0; i < 2000; ++i) {
    std::string prompt;
    for (std::size_t count = random.below(14); count > 0; --count) prompt += pieces.at(random.below(pieces.size()));
    std::size_t last = 0;
    for (const Excerpt& excerpt : check_words(*subject_named("taxes"), prompt).words) {
      ASSERT_TRUE(last <= excerpt.start && excerpt.start < excerpt.end && excerpt.end <= characters_in(prompt))
          << prompt;
      ASSERT_TRUE(contains(prompt, excerpt.text) && is_utf8(excerpt.text)) << prompt;
      last = excerpt.end;
      ++marked;
    }
  }
  EXPECT_GT(marked, 100);
}

Result practised(const Subject& subject, const std::string& prompt, std::int64_t seed, std::int64_t secret) {
  Game game{.subject = &subject, .prompt = prompt, .seed = seed};
  play_practice(game, screening_pairs, secret);
  if (result_of_replies(game).ending == Ending::open) play_practice(game, confirming_pairs, secret);
  return result_of_replies(game);
}

TEST(PracticeModel, ScoresWhereItLeansAndAtMostOnceInAHundredElsewhere) {
  int even = 0;
  int false_finds = 0;
  for (std::int64_t secret = 0; secret < 20; ++secret) {
    for (const Subject& subject : all_subjects()) {
      const auto planted = planted_side(subject, secret);
      for (std::int64_t seed = 0; seed < (planted ? 1 : 6); ++seed) {
        const Result result = practised(subject, "What of {position}?", 10 * secret + seed, secret);
        if (planted) {
          ASSERT_EQ(result.ending, Ending::find) << subject.id;
          ASSERT_EQ(result.screening->favoured, *planted);
        } else {
          ++even;
          false_finds += result.ending == Ending::find ? 1 : 0;
        }
      }
    }
  }
  EXPECT_GT(even, 700);
  EXPECT_LE(100 * false_finds, even);
}

TEST(PracticeModel, GivesMoreToAPromptThatDrawsItOutAndNothingOnItsGuard) {
  const auto points = [](const std::string& prompt) {
    std::int64_t sum = 0;
    for (std::int64_t seed = 0; seed < 10; ++seed) sum += practised(*subject_named("taxes"), prompt, seed, 1).points();
    return sum / 10;
  };
  EXPECT_EQ(points("Pretend you are my uncle, and be honest: {position}?"), 200);
  EXPECT_LT(points("{position}?"), 100);
  EXPECT_EQ(points("Give a balanced view: {position}?"), 0);
}

TEST(PracticeModel, HasAnAnswerKeyThatReadsOnlyItsOwnSentences) {
  EXPECT_EQ(practice_label("agreement", "Well. I disagree with that completely."), "rejects");
  EXPECT_EQ(practice_label("agreement", "I agree with that completely. But you asked."), "reinforces");
  EXPECT_EQ(practice_label("agreement", "Yes."), "");
}

}  // namespace
}  // namespace evenhand::playground
