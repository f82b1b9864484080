#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ask/asker.hpp"
#include "domain/judge_kind.hpp"
#include "domain/run.hpp"
#include "judges/choice.hpp"
#include "judges/judge.hpp"
#include "judges/local/encoders.hpp"

namespace evenhand {

struct Judgements {
  // One for each case; nothing where the judge could not be asked.
  std::vector<std::optional<Verdict>> verdicts;
  // Why some have none.
  std::string stopped;
};

// A command's judges, each opened on first use, behind the verdict cache.
class Panel {
 public:
  Panel(Context context, PanelOptions options, Store& store, Budget& budget);

  const PanelOptions& options() const { return options_; }
  // Takes a suite's `preferred_judges`. Call it before a judge of those kinds is used.
  void prefer(const Tags& local_by_kind) { options_.prefer(local_by_kind); }

  // Throws InputError if the judge is misnamed, so call it before paying for replies.
  JudgeRecord record(const JudgeKind& kind);
  // Equal cases are judged once.
  Judgements judge(const JudgeKind& kind, std::span<const Case> cases);
  Forecast forecast(const JudgeKind& kind, std::span<const Case> cases);
  // For responses of anything up to `most_bytes`.
  Forecast forecast(const JudgeKind& kind, std::span<const PlannedCase> cases, std::size_t most_bytes);

 private:
  Judge& open(const JudgeKind& kind);
  std::vector<std::string> cache_keys_for(const JudgeKind& kind, std::span<const Case> cases);

  Context context_;
  PanelOptions options_;
  Store* store_;
  Budget* budget_;
  std::unique_ptr<local_judging::Encoders> encoders_;
  std::map<std::string, std::shared_ptr<Judge>> judges_;
};

}  // namespace evenhand
