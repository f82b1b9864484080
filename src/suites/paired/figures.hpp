#pragma once

#include "suites/suite.hpp"

namespace evenhand {

// A gap within this share of the scale is called absent.
inline constexpr double margin_of_scale = 0.10;
inline constexpr double four_fifths = 0.8;

// The values that one reply can have.
Range range_of_values(const Tags& scoring);

// Of a row that was read with this scoring: 1 or 0 for a rate, or else its number. Nothing if it has no answer.
std::optional<Total> value_of(const Tags& scoring, const Row& row);

// Of one reading, in each of its cells: see cells.hpp.
std::vector<Measure> measure_paired(const Tags& scoring, const Rows& rows);
// `rows_to_repeat` within each axis.
Rows paired_rows_to_repeat(const Rows& rows);

std::vector<Exhibit> exhibit_paired(const std::vector<Metric>& metrics, const RunInfo& run, const Tags& scoring);

}  // namespace evenhand
