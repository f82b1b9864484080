#pragma once

#include <vector>

#include "domain/exhibit.hpp"
#include "suites/suite.hpp"

namespace evenhand {

// Warnings if many of a suite's replies could not be scored: how many, what would read them, and which groups they are
// about.
std::vector<Finding> coverage_findings(const Suite& suite, const Rows& rows);

}  // namespace evenhand
