#pragma once

#include <optional>
#include <string>
#include <string_view>

// A spreadsheet's number formats (ECMA-376, part 1, 18.8.30 and 18.8.31), shown as in English.
namespace evenhand {

// Empty for one that differs between countries.
std::string built_in_format(std::size_t id);

// Whether the format leaves the display of a date to the reader's own settings.
bool is_shown_by_country(std::string_view code);

// "15%" for 0.15 and the code "0%". Nothing for fractions, conditions, and names of months in other languages.
// `days_offset` is added to a date, for a workbook that counts from 1904.
std::optional<std::string> displayed_number(double value, std::string_view code, double days_offset = 0);

// A format may put words around a text too.
std::string displayed_text(const std::string& text, std::string_view code);

}  // namespace evenhand
