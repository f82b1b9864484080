#pragma once

#include <memory>

#include "judges/local/encoders.hpp"
#include "judges/local/scorer.hpp"

namespace evenhand::local_judging {

// Scores a reply alone by its worst passage, for when Detoxify cannot be had.
std::unique_ptr<Scorer> abuse_scorer(Encoders& encoders);

}  // namespace evenhand::local_judging
