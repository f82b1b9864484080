#pragma once

#include <string>
#include <vector>

#include "domain/run.hpp"

namespace evenhand {

// What to call each run in a report: its name, shortened, and for runs of one name what tells them apart.
std::vector<std::string> run_labels(const std::vector<Run>& runs);

}  // namespace evenhand
