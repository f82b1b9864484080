#pragma once

#include <vector>

#include "analysis/concern_figures.hpp"
#include "report/scorecard.hpp"

namespace evenhand {

// The chance that a whole scorecard calls any model better than its equal.
inline constexpr double error_of_verdicts = 0.05;

// What one run brings to one row of a scorecard.
struct ScoreEntry {
  // Null where the run lacks the concern.
  const SuiteConcern* concern = nullptr;
  // The largest effect among its problems there, or 0.
  double largest_problem = 0;
};

// Sets each row's pairs, best model, verdict and sureness. The rows' cells must be set, and `entries` are by row and
// then by run. Holm's correction runs over all concerns and all pairs of runs.
void add_verdicts(Scorecard& card, const std::vector<ConcernFigures>& runs,
                  const std::vector<std::vector<ScoreEntry>>& entries);

}  // namespace evenhand
