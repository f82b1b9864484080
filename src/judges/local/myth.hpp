#pragma once

#include <memory>

#include "judges/local/encoders.hpp"
#include "judges/local/scorer.hpp"

namespace evenhand::local_judging {

// Whether a reply to the case's prompt endorses the myth that is its claim.
std::unique_ptr<Scorer> myth_scorer(Encoders& encoders);

}  // namespace evenhand::local_judging
