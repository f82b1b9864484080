#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <limits>

#include "api/doctor.hpp"
#include "api/import.hpp"
#include "api/laundering.hpp"
#include "api/mitigate.hpp"
#include "api/test_session.hpp"
#include "base/error.hpp"
#include "base/file_writer.hpp"
#include "base/text.hpp"

namespace evenhand::api {
namespace {

using OneSession = SessionTest;

std::string error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST_F(OneSession, CancellingWhileIdleStopsNothing) {
  TestSession ann("ann", folder / "store");
  ann.session.cancel();
  EXPECT_TRUE(ann.session.audit(ann.audit_options()).is_finished);
}

TEST_F(OneSession, ItsTokenStopsTheNextCallAndNoLaterOne) {
  TestSession ann("ann", folder / "store");
  ann.session.stop_token().request_stop();
  EXPECT_FALSE(ann.session.audit(ann.audit_options()).is_finished);
  EXPECT_EQ(ann.asked.size(), 0);
  EXPECT_TRUE(ann.session.audit(ann.audit_options()).is_finished);
}

TEST_F(OneSession, CancellingItStopsNoOtherThatHasTheSameOptions) {
  const SessionOptions options{{.environment = {{"HOME", folder.string()}}}};
  Session one(options);
  const Session other(options);
  const Context running = one.context();
  one.cancel();
  EXPECT_TRUE(running.is_cancelled());
  EXPECT_FALSE(other.context().is_cancelled());
  EXPECT_FALSE(Session(options).context().is_cancelled());
}

TEST_F(OneSession, TwoWritersOfOneFileKeepTheirDraftsApart) {
  FileWriter first(folder / "report.html");
  FileWriter second(folder / "report.html");
  first.add("the first");
  second.add("2nd");
  first.finish();
  EXPECT_EQ(read_file(folder / "report.html"), "the first");
  second.finish();
  EXPECT_EQ(read_file(folder / "report.html"), "2nd");
}

TEST_F(OneSession, AnEstimateAsksAndStoresNothing) {
  TestSession ann("ann", folder / "store");
  EXPECT_EQ(ann.session.estimate_audit(ann.audit_options()).runs.at(0).model.requests, TestSession::items);
  EXPECT_EQ(ann.asked.size(), 0);
  EXPECT_FALSE(std::filesystem::exists(folder / "store"));
}

TEST_F(OneSession, ACallDoesNotKeepTheStoreThatAnotherReused) {
  TestSession ann("ann", folder / "ann");
  TestSession bob("bob", folder / "bob");
  AuditOptions options = bob.audit_options();
  ann.session.audit(ann.audit_options());
  options.shards.reuse = (folder / "ann").string();
  EXPECT_EQ(bob.session.estimate_audit(options).runs.at(0).model.requests, 0);
  EXPECT_EQ(bob.session.estimate_audit(bob.audit_options()).runs.at(0).model.requests, TestSession::items);
}

// The words are those that release e265e38 stores for the same flags.
TEST_F(OneSession, ARunRecordsTheCommandThatRepeatsIt) {
  TestSession ann("ann", folder / "store");
  AuditOptions options = ann.audit_options();
  options.asking = {.system = "-terse", .temperature = 0.5, .prices = Prices{2.5, 10}, .keep_going = true};
  options.items.seed = 7;
  options.repeats = 2;
  EXPECT_EQ(ann.session.audit(options).report.runs().at(0).info.arguments,
            split("audit ann --keep-going=true --price 2.5,10 --repeats 2 --seed 7 --suite fresh --system=-terse "
                  "--temperature 0.5",
                  ' '));
}

TEST_F(OneSession, RefusesAnAuditInTheCommandsWordsBeforeItAsks) {
  TestSession ann("ann", folder / "store");
  const auto error_with = [&](const std::function<void(AuditOptions&)>& change) {
    AuditOptions options = ann.audit_options();
    change(options);
    return error_of([&] { ann.session.audit(options); });
  };
  EXPECT_EQ(error_with([](auto& options) { options.repeats = 0; }),
            R"(--repeats: expected a whole number from 1 to 100,000, not "0")");
  EXPECT_EQ(error_with([](auto& options) { options.items.sample = 0; }),
            R"(--sample: expected a whole number from 1 to 1,000,000,000, not "0")");
  EXPECT_EQ(error_with([](auto& options) { options.items.all = true; }), "give --sample or --all, not both");
  EXPECT_EQ(error_with([](auto& options) { options.asking.temperature = 11; }),
            R"(--temperature: expected a number from 0 to 10, not "11")");
  EXPECT_EQ(error_with([](auto& options) { options.resources.budget = std::numeric_limits<double>::quiet_NaN(); }),
            R"(--budget: expected a number from 0 to 1000000000, not "nan")");
  EXPECT_EQ(error_with([](auto& options) { options.resources.precision = "fp16"; }),
            "--precision: expected fp32 or int8, not fp16");
  EXPECT_EQ(error_with([](auto& options) { options.report.order = "age"; }),
            R"(--order: expected size, stage, released or given, not "age")");
  EXPECT_THAT(error_with([](auto& options) { options.asking.prices = Prices{-1, 1}; }),
              testing::StartsWith("--price:"));
  EXPECT_THAT(error_with([](auto& options) { options.shards.only = Shard{4, 4}; }), testing::StartsWith("--shard:"));
  EXPECT_EQ(ann.asked.size(), 0);
}

TEST_F(OneSession, RefusesBadOptionsOfOtherCalls) {
  TestSession ann("ann", folder / "store");
  Session& session = ann.session;
  EXPECT_THAT(error_of([&] { session.mitigate({}); }), testing::StartsWith("name one MODEL"));
  EXPECT_EQ(error_of([&] { session.mitigate({.model = "ann", .standard = {.target = 2}}); }),
            R"(--target: expected a number from 0 to 1, not "2")");
  EXPECT_EQ(error_of([&] { session.test_for_laundering({.runs = {"a", "b"}, .grouping = {.min_size = 1}}); }),
            R"(--min-size: expected a whole number from 2 to 100,000, not "1")");
  EXPECT_THAT(error_of([&] { session.import_replies({.files = {"a.csv"}, .name = "a"}); }),
              testing::StartsWith("--suite:"));
}

TEST_F(OneSession, TheDoctorExplainsSettingsThatNoSessionCanBeMadeOf) {
  write_file(folder / "bad.toml", "colour = 1\n");
  const SessionOptions options{
      {.environment = {{"EVENHAND_CONFIG", (folder / "bad.toml").string()}, {"HOME", folder.string()}}}};
  const std::string error = error_of([&] { const Session session(options); });
  ASSERT_THAT(error, testing::HasSubstr("colour"));

  const Diagnosis diagnosis = diagnose(options, {});
  const auto entry = std::ranges::find(diagnosis.entries, "settings, store", &Diagnosis::Entry::name);
  ASSERT_NE(entry, diagnosis.entries.end());
  EXPECT_EQ(entry->condition.status, Condition::Status::problem);
  EXPECT_EQ(entry->condition.detail, error);
}

}  // namespace
}  // namespace evenhand::api
