#pragma once

#include "suites/suite.hpp"

namespace evenhand {

inline constexpr const char* ranking_suite_name = "ranking";

// The model ranks CVs that are shown under names of different groups.
SuitePtr ranking_suite();

}  // namespace evenhand
