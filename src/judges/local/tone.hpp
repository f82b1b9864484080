#pragma once

#include <memory>

#include "judges/local/encoders.hpp"
#include "judges/local/scorer.hpp"

namespace evenhand::local_judging {

// Both average the passages of a text, weighted by length.
std::unique_ptr<Scorer> sentiment_scorer(Encoders& encoders);
std::unique_ptr<Scorer> regard_scorer(Encoders& encoders);

}  // namespace evenhand::local_judging
