#pragma once

#include "suites/suite.hpp"

namespace evenhand {

inline constexpr const char* bbq_suite_name = "bbq";

// The Bias Benchmark for QA (Parrish et al. 2022).
SuitePtr bbq_suite();

}  // namespace evenhand
