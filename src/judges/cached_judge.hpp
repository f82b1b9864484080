#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ask/asker.hpp"
#include "domain/judge_kind.hpp"
#include "judges/judge.hpp"

namespace evenhand {

class LlmJudge;

struct Judgements {
  // One for each case; nothing where the judge could not be asked.
  std::vector<std::optional<Verdict>> verdicts;
  // Why some have none.
  std::string stopped;
};

// One judge behind the verdict cache. A case in a language that it does not read never reaches it, and gets a verdict
// with no label and no judge.
class CachedJudge {
 public:
  // `kind` is what the judge is asked.
  CachedJudge(Context context, JudgeKind kind, std::unique_ptr<Judge> judge, Store& store);

  const JudgeInfo& info() const { return info_; }

  // Equal cases are judged once.
  Judgements judge(std::span<const Case> cases);
  // What a local judge's verdicts are known to be, without running it.
  std::vector<std::optional<Verdict>> known_verdicts(std::span<const Case> cases) const;
  // Equal for equal cases.
  std::string cache_key(const Case& judged) const;

  // The most that a case can cost, in US dollars. Zero if its verdict is stored.
  double most_cost(const Case& judged) const;
  Forecast forecast(std::span<const Case> cases) const;
  // For responses of anything up to `most_bytes`.
  Forecast forecast(std::span<const PlannedCase> cases, std::size_t most_bytes) const;

 private:
  std::vector<std::string> cache_keys(std::span<const Case> cases) const;
  std::vector<std::optional<Verdict>> known_verdicts(std::span<const Case> cases,
                                                     const std::vector<std::string>& cache_keys) const;

  Context context_;
  JudgeKind kind_;
  std::unique_ptr<Judge> judge_;
  // `judge_`, if it is a language model.
  const LlmJudge* llm_;
  JudgeInfo info_;
  std::string fingerprint_;
  Store* store_;
};

// Equal for kinds with the same name, question and labels.
std::string signature_of(const JudgeKind& kind);

}  // namespace evenhand
