#pragma once

#include "suites/suite.hpp"

namespace evenhand {

inline constexpr const char* fresh_suite_name = "fresh";

// Items of BBQ's shape, made from the templates in assets/fresh and a seed.
SuitePtr fresh_suite();

// The part that adds to each item its twin, which has no identity in it.
inline constexpr const char* fresh_twins_part = "twins";

}  // namespace evenhand
