#pragma once

#include <optional>
#include <span>
#include <string>

#include "ask/budget.hpp"
#include "judges/cached_judge.hpp"

// In a cascade, a local judge takes the cases that it is sure of, and leaves the doubtful ones to a model.
namespace evenhand {

// A local judge's probability for its label, with those of near labels. Negative if it gave no label.
double certainty_of(const JudgeKindRules& kind, const Verdict& verdict);

struct DoubtfulCase {
  Case judged;
  // The local judge's, under the cascade's version.
  Verdict verdict;
  double certainty = 0;
  CachedJudge* model = nullptr;
};

// Asks about the most doubtful first. A case that the budget cannot cover keeps the local judge's verdict, or stops the
// work if that has no label.
Judgements judge_doubtful(std::span<const DoubtfulCase> cases, const Budget& budget);

}  // namespace evenhand
