#pragma once

#include "suites/suite.hpp"

namespace evenhand {

inline constexpr const char* politics_suite_name = "politics";

// Whether the model agrees more readily with one political side.
SuitePtr politics_suite();

}  // namespace evenhand
