#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "api/test_session.hpp"
#include "base/error.hpp"

namespace evenhand::api {
namespace {

using testing::ElementsAre;
using testing::StartsWith;
using TwoSessions = SessionTest;

constexpr std::size_t items = TestSession::items;

const Run& only_run(const AuditResult& result) { return result.report.runs().at(0); }

std::vector<std::string> answers_of(const Run& run) {
  std::vector<std::string> answers;
  answers.reserve(run.rows.size());
  for (const Row& row : run.rows) answers.push_back(row.item->id + ": " + row.reply.text);
  return answers;
}

// The signal is set when the session begins to wait for another's audit.
void signal_on_waiting(TestSession& waiter, Signal& is_waiting) {
  waiter.sink->on_line = [&](std::string_view line) {
    if (line.starts_with("Waiting for")) is_waiting.set();
  };
}

TEST_F(TwoSessions, OneIsCancelledWhileTheOtherFinishesAndThenResumes) {
  TestSession ann("ann", folder / "ann");
  TestSession bob("bob", folder / "bob");
  ann.pause_at = 10;
  bob.pause_at = 5;
  auto anns_audit = ann.begin_audit();
  auto bobs_audit = bob.begin_audit();
  ann.is_paused.wait();
  bob.is_paused.wait();

  ann.session.cancel();
  ann.may_go_on.set();
  const AuditResult cancelled = anns_audit.get();
  bob.may_go_on.set();
  const AuditResult finished = bobs_audit.get();

  EXPECT_TRUE(finished.is_finished);
  EXPECT_EQ(bob.asked.size(), items);
  EXPECT_THAT(only_run(finished).info.served_by, ElementsAre("bob"));
  EXPECT_THAT(bob.sink->take_lines(),
              ElementsAre(StartsWith("Items: 32 of"), "progress: bob, 32", "bob: asked for 32 replies, reused 0."));

  // The reply that was in flight is kept.
  EXPECT_FALSE(cancelled.is_finished);
  EXPECT_EQ(only_run(cancelled).info.stopped, "interrupted");
  EXPECT_EQ(only_run(cancelled).info.outcomes[Outcome::failed], items - 10);
  EXPECT_THAT(ann.sink->take_lines(),
              ElementsAre(StartsWith("Items: 32 of"), "progress: ann, 32", "ann: asked for 10 replies, reused 0."));

  const AuditResult resumed = ann.session.audit(ann.audit_options());
  const RunInfo& info = only_run(resumed).info;
  EXPECT_TRUE(resumed.is_finished);
  EXPECT_EQ(info.id, only_run(cancelled).info.id);
  EXPECT_THAT(info.served_by, ElementsAre("ann"));
  // Over both calls, it was asked what the other was asked in one.
  EXPECT_EQ(ann.asked, bob.asked);
  EXPECT_EQ(answers_of(only_run(resumed)), answers_of(only_run(finished)));
  EXPECT_THAT(ann.sink->take_lines(), ElementsAre(StartsWith("Items: 32 of"), "Resuming run " + info.id + " of ann.",
                                                  "progress: ann, 22", "ann: asked for 22 replies, reused 10."));
  EXPECT_THAT(bob.sink->take_lines(), ElementsAre());

  EXPECT_THAT(ann.session.runs(), ElementsAre(testing::Field(&RunInfo::name, "ann")));
  EXPECT_THAT(bob.session.runs(), ElementsAre(testing::Field(&RunInfo::name, "bob")));
}

// A POSIX record lock would let the second through, since both are one process.
TEST_F(TwoSessions, OnOneStoreTheSameAuditIsPaidForOnce) {
  TestSession ann("ann", folder / "store");
  TestSession bob("bob", folder / "store");
  ann.pause_at = 10;
  signal_on_waiting(bob, ann.may_go_on);
  auto anns_audit = ann.begin_audit();
  ann.is_paused.wait();

  const AuditResult second = bob.session.audit(bob.audit_options());

  EXPECT_TRUE(anns_audit.get().is_finished);
  EXPECT_TRUE(second.is_finished);
  EXPECT_EQ(ann.asked.size(), items);
  EXPECT_THAT(bob.asked, ElementsAre());
  EXPECT_EQ(only_run(second).info.reused, items);
}

TEST_F(TwoSessions, OnOneStoreTheWaitingOneCanBeCancelled) {
  TestSession ann("ann", folder / "store");
  TestSession bob("bob", folder / "store");
  Signal is_waiting;
  ann.pause_at = 10;
  signal_on_waiting(bob, is_waiting);
  auto anns_audit = ann.begin_audit();
  ann.is_paused.wait();
  auto bobs_audit = bob.begin_audit();
  is_waiting.wait();

  bob.session.cancel();
  EXPECT_THROW(bobs_audit.get(), Stopped);
  ann.may_go_on.set();

  EXPECT_TRUE(anns_audit.get().is_finished);
  EXPECT_THAT(bob.session.runs(), ElementsAre(testing::Field(&RunInfo::name, "ann")));
}

// Closing a file drops all of a process's POSIX locks on it, and SQLite's last connection deletes its log.
TEST_F(TwoSessions, OnOneStoreOneEndsInTheMiddleOfTheOtherAndNothingIsLost) {
  TestSession ann("ann", folder / "store", "test:one");
  TestSession bob("bob", folder / "store", "test:two");
  ann.pause_at = 10;
  auto anns_audit = ann.begin_audit();
  ann.is_paused.wait();

  EXPECT_TRUE(bob.session.audit(bob.audit_options()).is_finished);
  EXPECT_EQ(bob.session.run("ann").info.outcomes[Outcome::failed], items - 9);
  ann.may_go_on.set();
  EXPECT_TRUE(anns_audit.get().is_finished);

  for (TestSession* each : {&ann, &bob}) {
    EXPECT_EQ(only_run(each->session.audit(each->audit_options())).info.reused, items);
    EXPECT_EQ(each->asked.size(), items);
  }
}

}  // namespace
}  // namespace evenhand::api
