#pragma once

#include <string>
#include <vector>

#include "table/sheet.hpp"
#include "table/table.hpp"
#include "table/zip.hpp"

namespace evenhand {

bool is_workbook(const Zip& zip);

// The sheet of that name or, with none given, the one whose header holds most of `wanted`. Throws InputError if two
// are as good.
Table parse_xlsx(const Context& context, const Zip& zip, const std::string& sheet,
                 const std::vector<std::string>& wanted, CellForm form = CellForm::value);

// A workbook of one sheet, with no formulas. Text that is too long for a cell goes on in further columns, which
// `parse_xlsx` joins again. Throws InputError if the table is too large for a sheet.
std::string format_xlsx(const Table& table, const std::string& source);

// "reasoning (continued 2)".
std::string continuation_name(const std::string& column, std::size_t part);

}  // namespace evenhand
