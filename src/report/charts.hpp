#pragma once

#include <vector>

#include "domain/document.hpp"
#include "report/markup.hpp"

// Two-dimensional plots, as HTML with SVG inside.
namespace evenhand {

// Each has its figures in a table beneath. One with no point, and no reason for that, is left out.
Html html_of(const exhibits::TrendCharts& charts);
Html html_of(const exhibits::CurveChart& chart);
Html html_of(const exhibits::BubbleMaps& maps);

// A trend chart's axes, lines and points, in a box of this size.
inline constexpr double trend_box_width = 480;
inline constexpr double trend_box_height = 212;
Html trend_marks(const exhibits::TrendChart& chart);

// The circles and labels of each row's maps, each in a square of this size.
inline constexpr double map_size = 300;
std::vector<std::vector<Html>> map_marks(const exhibits::BubbleMaps& maps);

}  // namespace evenhand
