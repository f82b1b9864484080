#pragma once

#include <array>
#include <vector>

#include "analysis/figures.hpp"
#include "domain/document.hpp"
#include "suites/registry.hpp"

namespace evenhand::mitigation {

// Examples of each kind of change for the better and for the worse, from the figures before the fix and after it.
exhibits::Section changed_answers_section(const SuiteRegistry& suites,
                                          const std::array<std::vector<Figure>, 2>& figures);

}  // namespace evenhand::mitigation
