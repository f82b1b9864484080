#pragma once

#include "suites/suite.hpp"

namespace evenhand {

inline constexpr const char* comprehension_suite_name = "comprehension";

// Open-ended reading, which tells bias from a habit of guessing (after Jha et al. 2024).
SuitePtr comprehension_suite();

}  // namespace evenhand
