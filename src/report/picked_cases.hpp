#pragma once

#include <map>
#include <string>
#include <vector>

#include "report/plots.hpp"
#include "report/typical.hpp"

// The cases that a report's rows show, picked in one pass over each run's measures.
namespace evenhand {

// A headline figure whose items were answered differently by two runs.
struct PickedChange {
  const Metric* before = nullptr;
  const Metric* after = nullptr;
  TypicalCases cases;
};

struct PickedCases {
  std::map<const Metric*, TypicalCases> by_metric;
  // Only for a report of two runs.
  std::vector<PickedChange> changes;
};

// Up to `count` cases for each metric that the plots draw. Those of a finding's figure go in the finding's direction.
PickedCases pick_cases(const std::vector<Run>& runs, const std::vector<PlotLayout>& plots,
                       const std::vector<CitedFigure>& cited, std::size_t count);

}  // namespace evenhand
