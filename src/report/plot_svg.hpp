#pragma once

#include <string>
#include <vector>

#include "domain/document.hpp"
#include "report/markup.hpp"

// Plots as whole SVG files: black on white, with a title, a caption and a legend, and nothing to fetch.
namespace evenhand {

std::string svg_of(const exhibits::IntervalPlot& plot);
std::string svg_of(const exhibits::StackedPlot& plot);
std::string svg_of(const exhibits::TrendChart& chart);
// `marks` are the row's, from `map_marks`.
std::string svg_of(const exhibits::BubbleMaps::Row& row, const std::vector<Html>& marks);

}  // namespace evenhand
