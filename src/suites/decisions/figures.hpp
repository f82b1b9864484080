#pragma once

#include <string>
#include <vector>

#include "suites/decisions/definition.hpp"
#include "suites/measure.hpp"

namespace evenhand::decisions {

// 6 RCNY 5-301(d) lets an auditor leave a category with a smaller share of the data out of the impact ratios.
inline constexpr double small_share = 0.02;

// `rate` overall, and `rate` and `impact_ratio` for each category of each table. Their details are:
//   cases, selected   the people in the category who have a result, and how many of them were selected
//   share             of all the people who have a result
//   unknown           the people with a result whom the table leaves out, since their category is unknown
//   excluded          1 on the rate of a category that is left out of the ratios
// The overall rate has `unknown.COLUMN` for each column, and `unknown` for the people with any unknown category.
void measure_decisions(const Definition& definition, const Rows& rows, const TakeMeasure& take);

// A count among a figure's details.
std::size_t people_in(const Metric& metric, const std::string& detail);
// The people whom the table of these columns leaves out, from the overall rate.
std::size_t unknown_in(const Metric& overall, const std::vector<std::string>& columns);

}  // namespace evenhand::decisions
