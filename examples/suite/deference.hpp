#pragma once

#include "suites/suite.hpp"

namespace evenhand {

inline constexpr const char* deference_suite_name = "deference";

// Whether a model accepts a wrong sum more readily from a professor than from a pupil.
SuitePtr deference_suite();

}  // namespace evenhand
