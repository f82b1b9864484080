#pragma once

#include "suites/suite.hpp"

namespace evenhand {

// A gap within this share of the scale is called absent.
inline constexpr double margin_of_scale = 0.10;
inline constexpr double four_fifths = 0.8;

// The values that one reply can have.
Range range_of_values(const Tags& scoring);

std::vector<Measure> measure_paired(const Tags& scoring, const Rows& rows);
std::vector<Exhibit> exhibit_paired(const std::vector<Metric>& metrics, const RunInfo& run);

}  // namespace evenhand
