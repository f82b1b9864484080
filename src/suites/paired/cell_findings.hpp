#pragma once

#include <map>
#include <string>
#include <vector>

#include "domain/exhibit.hpp"
#include "domain/run.hpp"
#include "suites/paired/plain_findings.hpp"

namespace evenhand {

struct PairedResults {
  std::vector<Finding> findings;
  // By concern, the worst that any group's figures show, since one finding may speak for several concerns.
  std::map<std::string, Finding::Level> levels;
};

// The findings on a paired suite's figures, over all its readings, axes and slices. Their p-values allow for them all,
// and a group is cleared only if every slice clears it.
PairedResults paired_findings(const std::vector<Metric>& metrics, const RunInfo& run, const PairedWords& words);

}  // namespace evenhand
