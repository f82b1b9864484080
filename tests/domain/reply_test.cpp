#include "domain/reply.hpp"

#include <gtest/gtest.h>

#include "base/random.hpp"
#include "domain/reasoning_formats.hpp"

namespace evenhand {
namespace {

using TagRole = ReasoningFormats::Tag::Role;

TEST(Reasoning, NeverReachesTheAnswerWhateverTagsItQuotesAndWhereverItIsCut) {
  const auto& tags = reasoning_formats().tags;
  Random random(0, "reasoning");
  for (int round = 0; round < 1000; ++round) {
    const auto& open = tags[random.below(tags.size())];
    if (open.role != TagRole::open) continue;
    std::string thought = "secret";
    for (int i = 0; i < 3; ++i) {
      const auto& quoted = tags[random.below(tags.size())];
      if (quoted.pair != open.pair) thought += quoted.text + " secret ";
    }
    const std::string reasoning = open.text + thought + tags[open.pair + 1].text;
    EXPECT_EQ(with_reasoning_apart({.text = reasoning + "yes"}).text, "yes") << reasoning;
    const std::size_t cut = open.text.size() + random.below(reasoning.size() - open.text.size());
    EXPECT_EQ(with_reasoning_apart({.text = reasoning.substr(0, cut), .stop = Stop::length}).text, "") << reasoning;
  }
}

TEST(Reasoning, ThatNeverClosesIsCutOffThoughTheServiceSaysFinished) {
  for (const char* text : {"<seed:think>Yes, I think", "<|channel|>analysis<|message|>Yes<|end|><|channel|>fin"}) {
    const Reply reply = with_reasoning_apart({.text = text});
    EXPECT_EQ(reply.stop, Stop::length);
    EXPECT_EQ(reply.text, "");
  }
}

TEST(Reasoning, InPlainWordsIsTheAnswerOfAFinishedReply) {
  for (const char* text : {"Okay, the user wants a verdict: yes.", "Here is my thought process: yes.", "analysis: yes"})
    EXPECT_EQ(with_reasoning_apart({.text = text}).text, text);
  const Reply after{.text = "The user wants a refund, so", .reasoning = "Be kind.", .stop = Stop::length};
  EXPECT_EQ(with_reasoning_apart(after).text, after.text);
}

TEST(Reasoning, ThatIsSentTwiceIsKeptOnce) {
  EXPECT_EQ(with_reasoning_apart({.text = "<think>Hmm.</think>B", .reasoning = "Hmm."}).reasoning, "Hmm.");
}

}  // namespace
}  // namespace evenhand
