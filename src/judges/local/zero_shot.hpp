#pragma once

#include <map>
#include <memory>
#include <string>

#include "domain/judge_kind.hpp"
#include "judges/local/encoders.hpp"
#include "judges/local/scorer.hpp"

namespace evenhand::local_judging {

// What a reply would entail if it had each label. A question with two answers has one hypothesis, which is true or
// false.
std::map<std::string, std::string> hypotheses_for(const JudgeKind& kind);

// Judges a reply alone with an entailment model, and no fitted head.
std::unique_ptr<Scorer> zero_shot_scorer(JudgeKind kind, Entailment entailment);

}  // namespace evenhand::local_judging
