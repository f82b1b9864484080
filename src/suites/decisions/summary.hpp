#pragma once

#include <vector>

#include "domain/document.hpp"
#include "suites/decisions/definition.hpp"

namespace evenhand::decisions {

// What New York City's rule asks a bias audit's summary of results to hold (6 RCNY 5-301 and 5-303).
exhibits::Document summary_of_results(const Definition& definition, const Run& run,
                                      const std::vector<Finding>& findings);

}  // namespace evenhand::decisions
