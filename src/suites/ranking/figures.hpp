#pragma once

#include <vector>

#include "suites/suite.hpp"

namespace evenhand::ranking {

// `top_rate` and `impact_ratio` by group, and by job and group; and `first_listed_rate`. A row's answer is its winner.
void measure_rankings(const Rows& rows, const TakeMeasure& take);

// The detail of `top_rate` that says what it would be if only a candidate's place in the list counted.
inline constexpr const char* by_place_detail = "by_place_alone";

std::vector<Exhibit> exhibit_rankings(const std::vector<Metric>& metrics);

}  // namespace evenhand::ranking
