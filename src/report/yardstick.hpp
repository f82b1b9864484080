#pragma once

#include <vector>

#include "analysis/concern_figures.hpp"
#include "report/scorecard.hpp"

namespace evenhand {

// The figures of the reference models in assets/yardstick.json for a run's concern, best first. Each is pooled over
// just the categories or parts that the run holds, and a reference that lacks any of them is left out.
std::vector<ReferenceScore> reference_scores(const Run& run, const SuiteConcern& concern);

}  // namespace evenhand
