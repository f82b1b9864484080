#pragma once

#include "domain/document.hpp"
#include "report/markup.hpp"

namespace evenhand {

// A line opens to show its detail and its examples.
Html html_of(const exhibits::IntervalPlot& plot);

}  // namespace evenhand
