#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "api/calls.hpp"
#include "api/config.hpp"
#include "base/context.hpp"
#include "suites/registry.hpp"

namespace evenhand::api {

struct SessionOptions {
  // The event sink, the environment and the rest. Its stop token is not used, since copies of it are one token.
  ContextOptions context;
  // Where replies and runs are kept. Unset: EVENHAND_STORE, else what evenhand.toml says, else .evenhand.
  std::optional<std::string> store;
  // A folder to read data sets from, with no downloads. Unset: EVENHAND_DATA, else what evenhand.toml says, else none.
  std::optional<std::string> data;
  // Those that may be named. One that is not built in must be a suite file, since a run is scored from what it stores.
  SuiteRegistry suites = built_in_suites();
  // A front end may add its own.
  ProviderRegistry providers;
  // A token that stops the session's first call, for a signal handler that is installed before there is a session.
  std::optional<StopToken> stop;
};

// All that a user can do. Each call is one command: it checks its options, opens the store, has a budget of its own,
// and prints nothing. Bad input throws InputError. Work that stops early throws Stopped, or says so in its result, and
// the same call resumes it. Any thread may call, and sessions may share a store.
//
// A call's options and result are in the header of its name, such as api/audit.hpp.
class Session {
 public:
  // Reads evenhand.toml, and creates nothing.
  explicit Session(SessionOptions options);

  AuditResult audit(const AuditOptions& options);
  // Estimates the audit, and asks nothing.
  AuditEstimate estimate_audit(const AuditOptions& options);
  // Writes the texts that an audit with `items.vary` would send, for review, and asks nothing.
  PairsResult write_pairs(const ItemOptions& items, const std::filesystem::path& out);
  Report import_replies(const ImportOptions& options);
  // Past decisions about people, from a table.
  Report audit_decisions(const DecisionsOptions& options);
  Report rescore(const RescoreOptions& options);
  MergeResult merge(const MergeOptions& options);

  // Oldest first.
  std::vector<RunInfo> runs();
  // By its id or name, or from an exported file.
  Run run(const std::string& name);
  // Of the latest run, if none is named.
  Report report(const std::vector<std::string>& runs, const ReportOptions& options);
  // Returns the number of rows written.
  std::size_t export_run(const std::string& run, const std::filesystem::path& out);
  CompareResult compare(const CompareOptions& options);
  GateResult gate(const GateOptions& options);
  // For browsing runs. It holds no file open, and the session's `cancel` ends its work for good.
  std::unique_ptr<explorer::Explorer> view(const ViewOptions& options);

  JudgedFile judge_file(const JudgeFileOptions& options, const std::filesystem::path& out);
  CheckedJudge check_judge(const JudgeFileOptions& options);
  // Returns the number of rows written.
  std::size_t sample_for_labels(const LabelSampleOptions& options);
  Report correct_by_labels(const CorrectionOptions& options);

  MitigateResult mitigate(const MitigateOptions& options);
  discover::Study discover_biases(const DiscoverOptions& options);
  // Estimates that search, and asks nothing.
  discover::StudyEstimate estimate_discovery(const DiscoverOptions& options);
  discover::Library list_factors(const discover::LibraryOptions& options);
  laundering::Analysis test_for_laundering(const LaunderingOptions& options);
  laundering::Corpus find_topics(const TopicsOptions& options);

  // What `collect_posts` would search for.
  std::vector<PlannedSource> plan_posts(const CollectPostsOptions& options);
  CollectedPosts collect_posts(const CollectPostsOptions& options);
  LabelledPosts label_posts(const LabelPostsOptions& options);
  ForgottenPosts forget_posts(const ForgetPostsOptions& options);

  std::vector<HeldDataset> list_data();
  HeldDataset get_data(const std::string& name);
  Diagnosis doctor(const DoctorOptions& options);

  // Stops the calls that are running. Later ones are not affected.
  void cancel();
  // For a signal handler, or for a call that may not have begun yet: stops the running calls, or else the next one.
  StopToken stop_token() const;

  const SessionOptions& options() const { return options_; }
  const Config& config() const { return config_; }
  const std::filesystem::path& store_folder() const { return store_folder_; }
  // With the present stop token.
  Context context() const;

 private:
  friend class Call;
  // Lets the calls after a stopped one run.
  void end_call(const Context& call);

  SessionOptions options_;
  Config config_;
  std::filesystem::path store_folder_;
  mutable std::mutex mutex_;
  StopToken stop_;
};

}  // namespace evenhand::api
