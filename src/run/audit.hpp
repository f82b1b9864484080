#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "ask/asker.hpp"
#include "ask/rounds.hpp"
#include "base/context.hpp"
#include "judges/panel.hpp"
#include "run/ask_options.hpp"
#include "run/judge_sample.hpp"
#include "run/repeats.hpp"
#include "run/selection.hpp"

namespace evenhand {

struct Until;

struct AuditOptions {
  // Replies to each item.
  std::size_t repeats = 1;
  bool keep_going = false;
  // If set, the selection must be the one that its plan was made for.
  const Until* until = nullptr;
};

struct Shard {
  // From 0.
  std::size_t index = 0;
  std::size_t count = 1;
};

struct DryRun {
  std::string name;
  std::size_t items = 0;
  Forecast model;
  // By kind. An estimate, since what the judges are asked depends on the replies.
  std::map<std::string, Forecast> judges;
  // The smallest effect on a share that the sample could detect: by suite, and for the suite's median part.
  std::map<std::string, std::optional<double>> detectable;
  std::map<std::string, std::optional<double>> detectable_in_a_part;
};

// One model's audit: ask, judge, measure, store. Its first round asks every item, and a second repeats some prompts
// to measure the model's noise. With `until`, the items are asked in several rounds, as far as its rules need.
class Audit : private RoundSource {
 public:
  // Opens the judges that it will need, so that a misnamed one is found before any reply is paid for.
  Audit(Context context, Asker& asker, const Selection& selection, const AuditOptions& options, Store& store,
        Panel& panel);

  // The run as it stands before anything is asked.
  const Run& planned() const { return run_; }
  // A fingerprint of all that decides its figures, apart from the replies.
  std::string signature() const;
  // Leaves only the rows of the shard that `shards.index` names.
  void keep_shard(Sharding shards);
  // Asks and stores nothing.
  DryRun dry_run();
  // Resumes the same audit's unfinished run, if there is one. A run that stops early is stored and returned as
  // unfinished.
  Run run(const Budget& budget);

 private:
  // Takes up the id and nonce of the run to resume, or makes new ones.
  void identify();
  void make_queries();
  AskOptions ask_options(const ItemOfQuery& item_of) const;
  // For the run's own queries.
  AskOptions ask_options() const;

  std::optional<Round> next_round(const RoundTotals& so_far) override;
  std::string take_replies(Answers answers) override;
  // Each judges the replies and measures the run. They return why some verdicts are missing, or "".
  std::string take_first_replies(Answers answers);
  std::string take_repeats(Answers answers);

  // With `until`: gives the run the rows that it has by then, and makes their queries.
  void take_rows_for(Stopping stopping);
  RoundTotals ask_until_decided();
  // Returns false, with the reason in `totals`, if that was cut short.
  bool ask_repeats(RoundTotals& totals);

  Context context_;
  Asker* asker_;
  Store* store_;
  Panel* panel_;
  AuditOptions options_;
  Run run_;
  SuiteRegistry suites_;
  // With `until`: every row that it may come to ask.
  std::vector<Row> planned_rows_;
  // The rows' places, in the order to ask them.
  std::vector<std::size_t> order_;
  // In that order.
  std::vector<Query> queries_;
  // Set once the first round is over.
  std::optional<PlannedRepeats> repeats_;
  // Drawn from the whole run, even for a shard.
  JudgeSample sample_;
  // Each judge that the run may need, by its name and version.
  std::string judges_;
  std::vector<JudgeKind> judge_kinds_;
};

// Equal in all the shards of one command, and in no other's.
std::string audit_fingerprint(std::span<const Audit> audits, std::size_t shards);
// Leaves each of a command's audits only its part of the shard.
void keep_shard(std::span<Audit> audits, Shard shard);

// Records the versions that served the run's replies, and how requests were adapted.
void record_service(Run& run);

// Gives a new run its id, time and Evenhand's version.
void stamp(RunInfo& info);
// What reports may order a model by.
Tags about(const ModelSpec& spec);

}  // namespace evenhand
