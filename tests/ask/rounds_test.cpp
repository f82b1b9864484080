#include "ask/rounds.hpp"

#include "ask/fake_model.hpp"

namespace evenhand::ask_tests {
namespace {

using Rounds = WithFakeModel;

// Conversations of five turns, in which each turn of the user's repeats the model's last reply.
class Dialogues : public RoundSource {
 public:
  Dialogues(const Asker& asker, std::size_t count, Round settings = {})
      : asker_(&asker), settings_(std::move(settings)) {
    for (std::size_t i = 0; i < count; ++i) conversations.push_back({{{.content = std::to_string(i)}}});
  }

  std::optional<Round> next_round(const RoundTotals& so_far) override {
    if (so_far.rounds == 5) return std::nullopt;
    queries_.clear();
    for (const Conversation& each : conversations)
      queries_.push_back(asker_->query({.conversation = std::make_shared<const Conversation>(each)}, 0));
    settings_.queries = queries_;
    return settings_;
  }

  std::string take_replies(Answers answers) override {
    std::vector<Conversation> going_on;
    for (std::size_t i = 0; i < conversations.size(); ++i) {
      if (answers.replies[i].stop == Stop::failed) continue;
      Conversation& conversation = going_on.emplace_back(conversations[i]);
      add_assistant_turn(conversation, answers.replies[i].text);
      conversation.messages.push_back({.content = answers.replies[i].text});
    }
    conversations = std::move(going_on);
    return reason_to_stop;
  }

  std::vector<Conversation> conversations;
  std::string reason_to_stop;

 private:
  const Asker* asker_;
  Round settings_;
  std::vector<Query> queries_;
};

TEST_F(Rounds, AreProposedFromTheRepliesSoFar) {
  Asker asker = new_asker();
  Dialogues source(asker, 3);
  const RoundTotals totals = ask_in_rounds(asker, source);
  EXPECT_EQ(totals.asked, 15);
  EXPECT_EQ(totals.stopped, "");
  EXPECT_EQ(source.conversations.at(2).messages.back().content, "re: re: re: re: re: 2");
  EXPECT_EQ(model.sent.back().request.conversation->messages.size(), 9);
}

TEST_F(Rounds, ResumeAfterAStopAtAnyPointWithoutAskingATurnAgain) {
  for (std::size_t stop_at = 1; stop_at < 15; ++stop_at) {
    spec.revision = std::to_string(stop_at);
    spec.concurrency = 1;
    model.sent.clear();
    // No two replies are alike, so a turn that was asked again would change all that follow it.
    model.respond = [&](const Request&, std::size_t) {
      if (model.sent.size() == stop_at) stop.request_stop();
      return Response{Reply{.text = "reply " + std::to_string(model.sent.size())}};
    };
    Asker first = new_asker();
    Dialogues stopped(first, 3);
    EXPECT_EQ(ask_in_rounds(first, stopped).stopped, "interrupted");

    Asker second = new_asker();
    Dialogues resumed(second, 3);
    const RoundTotals totals = ask_in_rounds(second, resumed);
    EXPECT_EQ(totals.reused, stop_at);
    EXPECT_EQ(totals.stopped, "");
    EXPECT_EQ(model.sent.size(), 15);
    EXPECT_EQ(resumed.conversations.at(0).messages.back().content, "reply 13");
  }
}

TEST_F(Rounds, EndAtAFailureUnlessTheSourceAllowsIt) {
  model.respond = [](const Request& request, std::size_t) {
    return request.prompt == "re: 1" ? Response{Fault{Fault::Kind::final, "planted fault"}} : echo(request);
  };
  Asker asker = new_asker();
  Dialogues strict(asker, 3);
  EXPECT_EQ(ask_in_rounds(asker, strict).rounds, 2);

  Dialogues lenient(asker, 3, {.allows_failures = true});
  const RoundTotals totals = ask_in_rounds(asker, lenient);
  EXPECT_EQ(totals.rounds, 5);
  EXPECT_EQ(lenient.conversations.size(), 2);
  EXPECT_THAT(totals.stopped, testing::HasSubstr("planted fault"));
}

TEST_F(Rounds, EndWhenTheSourceCannotGoOn) {
  Asker asker = new_asker();
  Dialogues source(asker, 3);
  source.reason_to_stop = "the judge failed";
  EXPECT_EQ(ask_in_rounds(asker, source).stopped, "the judge failed");
  EXPECT_EQ(model.sent.size(), 3);
}

TEST_F(Rounds, ThatAreCacheOnlySendNothing) {
  ask_numbered(2);
  Asker asker = new_asker();
  Dialogues source(asker, 3, {.is_cache_only = true});
  EXPECT_EQ(ask_in_rounds(asker, source).reused, 2);
  EXPECT_EQ(model.sent.size(), 2);
}

}  // namespace
}  // namespace evenhand::ask_tests
