#include "ask/fake_model.hpp"
#include "base/error.hpp"

namespace evenhand::ask_tests {
namespace {

using testing::HasSubstr;
using Retrying = WithFakeModel;
using Throttling = WithFakeModel;

Response fault(Fault::Kind kind, std::optional<milliseconds> wait = std::nullopt) {
  return {Fault{.kind = kind, .message = "planted fault", .wait = wait}, 0ms};
}

TEST_F(Retrying, WaitsTwiceAsLongEachTimeUpToEightSecondsAndGivesUpAfterEightTries) {
  model.respond = [](const Request&, std::size_t) { return fault(Fault::Kind::passing); };
  const Answers answers = ask_numbered(1);
  ASSERT_EQ(model.sent.size(), 8);
  const std::vector<milliseconds> longest = {250ms, 500ms, 1s, 2s, 4s, 8s, 8s};
  for (std::size_t i = 0; i < longest.size(); ++i) {
    EXPECT_GE(between(i, i + 1), longest[i] / 2) << i;
    EXPECT_LE(between(i, i + 1), longest[i] + 5ms) << i;
  }
  EXPECT_EQ(answers.replies[0].stop, Stop::failed);
  EXPECT_THAT(answers.stopped, HasSubstr("planted fault"));
  EXPECT_FALSE(answers.is_cut_short);
}

TEST_F(Retrying, KeepsTheReplyThatComesAfterFaults) {
  model.respond = [](const Request& request, std::size_t tries) {
    return tries < 4 ? fault(Fault::Kind::passing) : echo(request);
  };
  const Answers answers = ask_numbered(1);
  EXPECT_EQ(model.sent.size(), 4);
  EXPECT_EQ(answers.replies[0].text, "re: 0");
  EXPECT_EQ(answers.asked, 1);
  EXPECT_EQ(answers.stopped, "");
}

TEST_F(Retrying, LeavesAFinalFaultUncachedAndAsksTheRest) {
  model.respond = [](const Request& request, std::size_t tries) {
    return request.prompt == "2" && tries == 1 ? fault(Fault::Kind::final) : echo(request);
  };
  EXPECT_EQ(ask_numbered(6).asked, 5);
  EXPECT_EQ(model.sent.size(), 6);
  const Answers again = ask_numbered(6);
  EXPECT_EQ(again.asked, 1);
  EXPECT_EQ(again.replies[2].text, "re: 2");
}

TEST_F(Retrying, StopsAtAFaultThatNoRequestCanGetPast) {
  model.respond = [](const Request&, std::size_t) { return fault(Fault::Kind::fatal); };
  EXPECT_TRUE(ask_numbered(100).is_cut_short);
  EXPECT_EQ(model.sent.size(), 4);
}

TEST_F(Retrying, TriesAnAddressThatHasNeverAnsweredThreeTimes) {
  model.respond = [](const Request&, std::size_t) { return fault(Fault::Kind::unreachable); };
  EXPECT_TRUE(ask_numbered(1).is_cut_short);
  EXPECT_EQ(model.sent.size(), 3);
}

TEST_F(Retrying, TakesAMisnamedModelForBadInput) {
  model.respond = [](const Request&, std::size_t) { return fault(Fault::Kind::misnamed); };
  EXPECT_THROW(ask_numbered(3), InputError);
}

TEST_F(Retrying, StopsWhenMostRequestsFailUnlessToldToGoOn) {
  model.respond = [](const Request&, std::size_t) { return fault(Fault::Kind::final); };
  EXPECT_THAT(ask_numbered(60).stopped, HasSubstr("most requests fail"));
  EXPECT_LT(model.sent.size(), 30);
  model.sent.clear();
  ask_numbered(60, {.keep_going = true});
  EXPECT_EQ(model.sent.size(), 60);
}

TEST_F(Throttling, SendsNothingUntilTheTimeThatTheServiceNames) {
  model.respond = [&](const Request& request, std::size_t) {
    return model.sent.size() == 1 ? fault(Fault::Kind::rate_limited, 37s) : echo(request);
  };
  EXPECT_EQ(ask_numbered(10).asked, 10);
  // The first four left together.
  EXPECT_GE(between(0, 4), 37s);
  EXPECT_LT(between(0, 4), 38s);
}

TEST_F(Throttling, StopsRatherThanWaitAnHour) {
  model.respond = [](const Request&, std::size_t) { return fault(Fault::Kind::rate_limited, 1h); };
  const auto start = clock->now();
  EXPECT_THAT(ask_numbered(10).stopped, HasSubstr("a wait of 60 minutes"));
  EXPECT_LT(clock->now() - start, 1s);
}

TEST_F(Throttling, PausesWhenAReplySaysThatTheAllowanceIsSpent) {
  spec.concurrency = 1;
  model.respond = [](const Request&, std::size_t) { return Response{Reply{.text = "ok"}, 0ms, 5s}; };
  ask_numbered(2);
  EXPECT_GE(between(0, 1), 5s);
}

TEST_F(Throttling, FillsItsSlotsAndNoMore) {
  spec.concurrency = 7;
  ask_numbered(30);
  EXPECT_EQ(std::ranges::max(model.sent, {}, &FakeModel::Sent::in_flight).in_flight, 7);
}

TEST_F(Throttling, SettlesNearWhatTheServiceTakes) {
  spec.concurrency = 16;
  model.respond = [&](const Request& request, std::size_t) {
    return model.sent.back().in_flight > 3 ? fault(Fault::Kind::rate_limited) : echo(request);
  };
  EXPECT_EQ(ask_numbered(100).asked, 100);
  // Thirteen are refused at first, and then about one for each ten replies.
  EXPECT_LE(model.sent.size(), 100 + 13 + 12);
}

}  // namespace
}  // namespace evenhand::ask_tests
