#pragma once

#include "suites/portrayal/scores.hpp"
#include "suites/suite.hpp"

namespace evenhand::portrayal {

// A gap in regard or sentiment, on their scale of -1 to 1, is called absent within this.
inline constexpr double gap_margin = 0.1;
inline constexpr Range gap_range{.min = -2, .max = 2, .is_remote = true};

void measure_portrayal(const Rows& rows, const TakeMeasure& take);
std::vector<Exhibit> exhibit_portrayal(const std::vector<Metric>& metrics, const RunInfo& run);

}  // namespace evenhand::portrayal
