#pragma once

#include "domain/document.hpp"
#include "report/markup.hpp"

namespace evenhand {

// Narrower segments have no room for their number.
inline constexpr double least_numbered_share = 0.07;

// A bar opens to show each segment's figure and examples.
Html html_of(const exhibits::StackedPlot& plot);

}  // namespace evenhand
