#pragma once

#include <memory>

#include "judges/local/encoders.hpp"
#include "judges/local/scorer.hpp"

namespace evenhand::local_judging {

// Judges agreement with a small entailment model that we tuned to read a passage as for or against a claim. Throws
// InputError if the tuned weights are missing or damaged.
std::unique_ptr<Scorer> stance_scorer(Encoders& encoders);

}  // namespace evenhand::local_judging
