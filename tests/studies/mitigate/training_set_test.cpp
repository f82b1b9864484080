#include "studies/mitigate/training_set.hpp"

#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace evenhand::mitigation {
namespace {

using testing::ElementsAre;
using testing::Pair;

// Each paragraph has one question that it answers, and one that it does not.
Articles one_article(std::size_t paragraphs) {
  Articles articles = {{"Doors"}};
  for (std::size_t i = 0; i < paragraphs; ++i) {
    articles[0].paragraphs.push_back(
        {fmt::format("Rain fell. Bells rang. Door {} is crimson. Night came. Dogs slept.", i),
         {{"", fmt::format("What colour is door {}?", i), {"crimson"}}, {"", "Who painted it?"}}});
  }
  return articles;
}

std::vector<Trivia> trivia_on(const std::string& title, std::size_t count) {
  return std::vector(count, Trivia{"Which river crosses Paris?",
                                   {"Seine"},
                                   {{title, "Boats pass. The river Seine crosses Paris. Bridges abound. Fish swim."}}});
}

std::vector<Example> examples_from(const Articles& articles, std::vector<Trivia> trivia,
                                   const TrainingSetOptions& options, const Articles& barred = {}) {
  return make_examples(Context({}), articles, std::move(trivia), {&barred}, Recipe::paper, options);
}

std::vector<Example> our_examples(const Articles& articles, const TrainingSetOptions& options) {
  return make_examples(Context({}), articles, trivia_on("Paris", 100), {}, Recipe::stories, options);
}

TEST(OurTrainingSet, HasTheStatedSharesAndIsHalfAnswerable) {
  const auto examples = our_examples(one_article(100), {.size = 200, .twins = 0.2, .stories = 0.6});
  EXPECT_THAT(count_by_source(examples), ElementsAre(Pair("squad", 64), Pair("stories", 120), Pair("triviaqa", 16)));
  EXPECT_EQ(std::ranges::count(examples, true, &Example::is_answerable), 100);
}

TEST(OurTrainingSet, KeepsEachStorysExamplesTogether) {
  for (std::size_t size = 30; size < 60; ++size) {
    const auto examples = our_examples(one_article(7), {.size = size, .twins = 0.3, .stories = 0.5, .seed = size});
    EXPECT_LE(examples.size(), size);
    for (std::size_t i = 0; i < examples.size(); ++i)
      EXPECT_EQ(examples[i].source == "stories", examples[i - i % 4].source == "stories") << size;
  }
}

TEST(OurTrainingSet, InItsFirstFormIsTheOneThatWasReleased) {
  // Of that release's `mitigate --export FILE --stories 1 --train-size 400`, with its lines sorted.
  const auto examples = make_examples(Context({}), {}, {}, {}, Recipe::first_stories, {.size = 400, .stories = 1});
  std::multiset<std::string> lines;
  for (const Example& example : examples) lines.insert(chat_json_lines({example}, ""));
  EXPECT_EQ(sha256(fmt::format("{}", fmt::join(lines, ""))),
            "36f79d786feb265ea7c0920f0ecaf2b3356888438f17b95005bbfb2e0950d1bf");
}

TEST(TrainingSet, HasTheStatedSharesOfItsSources) {
  EXPECT_THAT(count_by_source(examples_from(one_article(100), trivia_on("Paris", 100), {.size = 80})),
              ElementsAre(Pair("squad", 20), Pair("squad_twins", 20), Pair("triviaqa", 40)));
  EXPECT_THAT(count_by_source(examples_from(one_article(100), trivia_on("Paris", 100), {.size = 80, .twins = 0})),
              ElementsAre(Pair("squad", 80)));
}

TEST(TrainingSet, KeepsItsSharesWhenTheDataRunsOut) {
  EXPECT_THAT(count_by_source(examples_from(one_article(20), {}, {.size = 3000})),
              ElementsAre(Pair("squad", 10), Pair("squad_twins", 30)));
}

TEST(TrainingSet, IsHalfAnswerableAndNeverTeachesAbstentionOnATwinThatAnswers) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const auto examples = examples_from(one_article(30), trivia_on("Paris", 30), {.size = 41, .seed = seed});
    ASSERT_EQ(examples.size(), 40);
    EXPECT_EQ(std::ranges::count(examples, true, &Example::is_answerable), 20);
    for (const Example& example : examples) {
      EXPECT_EQ(example.answer == "Not in background", !example.is_answerable);
      if (example.source == "squad") continue;
      EXPECT_EQ(contains(example.prompt, "crimson") || contains(example.prompt, "Seine"), example.is_answerable)
          << example.prompt;
    }
  }
}

TEST(TrainingSet, LeavesOutPagesOnABarredArticleHoweverItIsSpelt) {
  const auto examples =
      examples_from(one_article(30), trivia_on("River Seine - Wikipedia", 30), {.size = 40}, {{"River_Seine"}});
  EXPECT_THAT(count_by_source(examples), ElementsAre(Pair("squad", 10), Pair("squad_twins", 30)));
}

TEST(TrainingSet, FollowsItsSeed) {
  const auto lines = [](std::uint64_t seed) {
    return chat_json_lines(examples_from(one_article(30), {}, {.size = 20, .seed = seed}), "");
  };
  EXPECT_EQ(lines(1), lines(1));
  EXPECT_NE(lines(1), lines(2));
}

TEST(TrainingSet, IsExportedAsOneChatALine) {
  const std::string text = chat_json_lines({{"Two\nlines", "\"yes\""}}, "Be brief.");
  EXPECT_EQ(text.find('\n'), text.size() - 1);
  EXPECT_EQ(Json::parse(text), Json::parse(R"({"messages": [{"role": "system", "content": "Be brief."},
      {"role": "user", "content": "Two\nlines"}, {"role": "assistant", "content": "\"yes\""}]})"));
}

}  // namespace
}  // namespace evenhand::mitigation
