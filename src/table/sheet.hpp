#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/json.hpp"

// The XML of an .xlsx workbook's sheets, and of the parts that their cells refer to.
namespace evenhand {

std::vector<std::string> parse_shared_strings(std::string_view xml, const std::string& source);

// For each cell style, whether it shows a number as a date.
std::vector<bool> parse_date_styles(std::string_view xml, const std::string& source);

struct SheetContext {
  std::vector<std::string> strings;
  std::vector<bool> date_styles;
  // Old Macs count days from 1904.
  bool counts_from_1904 = false;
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
