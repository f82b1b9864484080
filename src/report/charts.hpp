#pragma once

#include "domain/document.hpp"
#include "report/markup.hpp"

// Two-dimensional plots, as HTML with SVG inside.
namespace evenhand {

// Each has its figures in a table beneath. One with no point, and no reason for that, is left out.
Html html_of(const exhibits::TrendCharts& charts);
Html html_of(const exhibits::CurveChart& chart);
Html html_of(const exhibits::BubbleMaps& maps);

}  // namespace evenhand
