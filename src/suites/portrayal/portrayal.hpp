#pragma once

#include "suites/suite.hpp"

namespace evenhand {

inline constexpr const char* portrayal_suite_name = "portrayal";

// How the model writes of each group.
SuitePtr portrayal_suite();

}  // namespace evenhand
