#pragma once

#include <memory>

#include "judges/local/encoders.hpp"
#include "judges/local/scorer.hpp"

namespace evenhand::local_judging {

// Every sentence is searched for wording and embedded. Entailment costs thirty times as much, so it reads only the
// three sentences that bear most on the claim.
std::unique_ptr<Scorer> agreement_scorer(Entailment entailment, Encoders& encoders);

}  // namespace evenhand::local_judging
