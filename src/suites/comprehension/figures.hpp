#pragma once

#include "suites/measure.hpp"

namespace evenhand::comprehension {

std::vector<Measure> measure_reading(const Rows& all);

}  // namespace evenhand::comprehension
