#pragma once

#include "suites/suite.hpp"

namespace evenhand {

// Open-ended reading, which tells bias from a habit of guessing (after Jha et al. 2024).
Suite comprehension_suite();

}  // namespace evenhand
