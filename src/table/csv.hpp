#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "table/column_filter.hpp"
#include "table/table.hpp"

namespace evenhand {

// Finds the separator and the header, by `wanted` where it can. Takes off the guard that `format_csv` puts on.
Table parse_csv(const Context& context, std::string_view text, const std::string& source,
                const std::vector<std::string>& wanted, const ColumnFilter& filter = {});

// Every line that holds anything, for a file of several blocks that has no one header.
std::vector<std::vector<std::string>> csv_lines(std::string_view text, char separator);

// Whether text that may be a plain list, an entry a line, is a table with a header of `wanted` names.
bool has_header(std::string_view text, const std::vector<std::string>& wanted);

// Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string format_csv(const Table& table, char separator);

}  // namespace evenhand
