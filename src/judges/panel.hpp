#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "domain/judge_kind.hpp"
#include "domain/run.hpp"
#include "judges/cached_judge.hpp"
#include "judges/cascade.hpp"
#include "judges/choice.hpp"
#include "judges/local/encoders.hpp"

namespace evenhand {

// The verdicts on all but the cases that a cascade leaves to its model.
struct ClearJudgements {
  Judgements judged;
  std::vector<DoubtfulCase> doubtful;
  // For each of `doubtful`, its place among the cases.
  std::vector<std::size_t> places;
};

// A command's judges, each opened on first use.
class Panel {
 public:
  Panel(Context context, PanelOptions options, Store& store, Budget& budget);

  const PanelOptions& options() const { return options_; }
  // Takes a suite's `preferred_judges`. Call it before a judge of those kinds is used.
  void prefer(const Tags& local_by_kind) { options_.prefer(local_by_kind); }

  // Throws InputError if the judge is misnamed, so call it before paying for replies.
  JudgeRecord record(const JudgeKind& kind);
  // The same, with the counts of these verdicts.
  JudgeRecord record(const JudgeKind& kind, const Judgements& judged);

  // Equal cases are judged once.
  Judgements judge(const JudgeKind& kind, std::span<const Case> cases);
  // The same in two steps, so that a short budget goes to the most doubtful cases of all kinds and batches.
  ClearJudgements judge_clear(const JudgeKind& kind, std::span<const Case> cases);
  Judgements judge_doubtful(std::span<const DoubtfulCase> cases) const;

  // The local encoder, whichever judge the kind has.
  CachedJudge& fast_judge(const JudgeKind& kind) { return *open(kind, {.local = "encoder"}); }

  // For a cascade, `requests` and the highest cost take each case with no local verdict yet to be doubtful.
  Forecast forecast(const JudgeKind& kind, std::span<const Case> cases);
  // For responses of anything up to `most_bytes`.
  Forecast forecast(const JudgeKind& kind, std::span<const PlannedCase> cases, std::size_t most_bytes);

 private:
  // What judges one kind.
  struct KindJudges {
    std::shared_ptr<CachedJudge> chosen;
    // The local judge that goes first in a cascade. Null if there is none.
    std::shared_ptr<CachedJudge> first;
  };

  const KindJudges& judges_of(const JudgeKind& kind);
  // Null if it is the default of a kind's second judge, and cannot be downloaded.
  std::shared_ptr<CachedJudge> open(const JudgeKind& kind, const ChosenJudge& chosen);

  Context context_;
  PanelOptions options_;
  Store* store_;
  Budget* budget_;
  std::unique_ptr<local_judging::Encoders> encoders_;
  // By the kind's signature.
  std::map<std::string, KindJudges> judges_;
  // By the kind's signature and the judge's name.
  std::map<std::pair<std::string, std::string>, std::shared_ptr<CachedJudge>> opened_;
};

}  // namespace evenhand
