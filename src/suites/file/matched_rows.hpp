#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "suites/file/row_reader.hpp"

// Items of paired groups from rows that are each already one group's version of a prompt.
namespace evenhand {

std::vector<std::string_view> matched_field_names();

// `scoring` gets the reading and the reference group. `by` is from --by, and replaces the file's.
Catalog matched_catalog(SuiteRowReader& rows, Tags& scoring, const std::vector<std::string>& by = {});

}  // namespace evenhand
