#pragma once

#include "domain/judge_kind.hpp"
#include "domain/verdict.hpp"
#include "judges/local/head.hpp"

namespace evenhand::local_judging {

// The label and score that the probabilities mean for this kind. With no probabilities there is no label.
Verdict verdict_from(const JudgeKind& kind, const Shares& shares);

}  // namespace evenhand::local_judging
