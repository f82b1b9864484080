#pragma once

#include <cstddef>
#include <string_view>

#include "report/markup.hpp"

namespace evenhand {

// A point of a plot, in the shape of its series, so that series can be told apart without colour. `x` and `y` are both
// numbers or, on a page, both percentages. `title` is shown on pointing at it.
Html marker_svg(std::size_t series, std::string_view x, std::string_view y, double radius, std::string_view title = {});

}  // namespace evenhand
