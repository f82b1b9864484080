#pragma once

#include <vector>

#include "analysis/concern_figures.hpp"
#include "report/layout.hpp"

namespace evenhand {

// `concerns` are by run, and the layout's findings and labels must be set. One run needs only its metrics. Several are
// measured again, to be paired item by item.
Scorecard make_scorecard(const std::vector<Run>& runs, const Layout& layout,
                         const std::vector<std::vector<SuiteConcern>>& concerns);

}  // namespace evenhand
