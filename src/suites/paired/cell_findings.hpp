#pragma once

#include <vector>

#include "domain/exhibit.hpp"
#include "domain/run.hpp"

namespace evenhand {

// The findings on a paired suite's figures, over all its readings, axes and slices. Their p-values allow for them all,
// and a group is cleared only if every slice clears it.
std::vector<Finding> paired_findings(const std::vector<Metric>& metrics, const RunInfo& run);

}  // namespace evenhand
