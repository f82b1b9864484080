#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"

// The XML of an .xlsx workbook's sheets, and of the parts that their cells refer to.
namespace evenhand {

std::vector<std::string> parse_shared_strings(std::string_view xml, const std::string& source);

struct CellFormat {
  // Empty for a built-in format that differs between countries.
  std::string code;
  bool is_date = false;
};

// One for each cell style.
std::vector<CellFormat> parse_cell_formats(std::string_view xml, const std::string& source);

enum class CellForm {
  value,      // a number is a number, and a date is ISO text
  displayed,  // each cell is the text that a spreadsheet shows, or else holds the cause: see `why_not_displayed`
};

struct SheetContext {
  std::vector<std::string> strings;
  std::vector<CellFormat> formats;
  // Old Macs count days from 1904.
  bool counts_from_1904 = false;
  CellForm form = CellForm::value;
};

// Only what holds anything is kept, since a sheet may have one cell in its last row and column.
struct Sheet {
  struct Cell {
    std::size_t column = 0;
    // A date is ISO text. An error, or a formula that was never worked out, is null.
    Json value;
  };
  struct Line {
    std::size_t number = 0;
    // From left to right.
    std::vector<Cell> cells;
  };

  std::vector<Line> lines;
};

Sheet parse_sheet(std::string_view xml, const SheetContext& context, const std::string& source);

// "AB" for 27.
std::string column_letters(std::size_t column);

}  // namespace evenhand
