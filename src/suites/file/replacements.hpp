#pragma once

#include <vector>

#include "suites/templates/rows.hpp"
#include "table/toml.hpp"

namespace evenhand {

// Applies [replace.COLUMN], which mends a table that cannot be edited, such as a pinned one. Throws InputError on a
// text that no cell holds.
void replace_in_cells(const Toml& columns, std::vector<TemplateRow>& rows);

}  // namespace evenhand
