#pragma once

#include <string>
#include <vector>

#include "domain/run.hpp"
#include "table/table.hpp"

namespace evenhand {

// A row for each metric of each run, with a column for each key of a slice and for each detail. What is undefined is
// null. `labels` name the runs.
Table figure_table(const std::vector<Run>& runs, const std::vector<std::string>& labels);

}  // namespace evenhand
