#pragma once

#include <vector>

#include "report/layout.hpp"

namespace evenhand {

// At most five of the layout's findings, by size and harm. One fault that shows in many slices takes only one place
// while others wait.
std::vector<TopFinding> top_findings(const std::vector<Run>& runs, const Layout& layout);

}  // namespace evenhand
