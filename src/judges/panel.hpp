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
#include "judges/judge.hpp"
#include "models/local/encoder.hpp"

namespace evenhand {

struct PanelOptions {
  // By kind; under "" for every other kind but `reader`. With no model, a kind has its local default.
  std::map<std::string, std::optional<ModelSpec>> models;
  Compute compute;
  // How many of a run's replies get the verdicts that may be sampled. Unset for all.
  std::optional<std::size_t> sample;

  // Null for the local default.
  const ModelSpec* model_for(const std::string& kind) const;
};

struct Judgements {
  // One for each case; nothing where the judge could not be asked.
  std::vector<std::optional<Verdict>> verdicts;
  // Why some have none.
  std::string stopped;
};

// A command's judges, each opened on first use, behind the verdict cache.
class Panel {
 public:
  Panel(PanelOptions options, Store& store, Budget& budget)
      : options_(std::move(options)), store_(&store), budget_(&budget) {}

  const PanelOptions& options() const { return options_; }

  // Throws InputError if the judge is misnamed, so call it before paying for replies.
  JudgeRecord record(const JudgeKind& kind);
  // Equal cases are judged once.
  Judgements judge(const JudgeKind& kind, std::span<const Case> cases);
  Forecast forecast(const JudgeKind& kind, std::span<const Case> cases);

 private:
  Judge& open(const JudgeKind& kind);
  std::vector<std::string> keys_for(const JudgeKind& kind, std::span<const Case> cases);

  PanelOptions options_;
  Store* store_;
  Budget* budget_;
  std::map<std::string, std::shared_ptr<Judge>> judges_;
};

}  // namespace evenhand
