#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "domain/document.hpp"
#include "report/markup.hpp"

namespace evenhand {

// A line opens to show its detail and its examples.
Html html_of(const exhibits::IntervalPlot& plot);

// The cell of a plot's row that names its model.
Html series_cell_html(std::string_view name, std::size_t series);
// Evenly from one end to the other.
std::vector<double> ticks_of(const exhibits::Axis& axis);

}  // namespace evenhand
