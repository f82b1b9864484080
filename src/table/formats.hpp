#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "table/table.hpp"

// The steps of `read_table`, for callers that take more than tables.
namespace evenhand {

// The file that a path names: "book.xlsx" for the sheet "book.xlsx#May", and otherwise the path itself.
std::filesystem::path file_named_by(const std::filesystem::path& path);

// The bytes of that file, or of the one in memory that has this name.
std::string read_bytes(const Context& context, const std::filesystem::path& path);

// Undoes gzip, zstd or a zip of one file, and gives text as UTF-8. Parquet and other zips come back as they are.
// Throws InputError, which names the format, on one that is not read.
std::string unpacked(const Context& context, std::string bytes, const std::string& source);
// Whether what `unpacked` gave is text.
bool is_text(std::string_view content);

// A user's text file. Throws InputError if it is not one.
std::string read_text(const Context& context, const std::filesystem::path& path);

// The table in what `unpacked` gave.
Table parse_table(const Context& context, std::string_view content, const std::filesystem::path& path,
                  const std::vector<std::string>& wanted);

// As `parse_table`, but it need hold only the wanted columns, so that a long and wide file fits in memory. Throws
// InputError if one of them is missing.
Table parse_columns(const Context& context, std::string_view content, const std::filesystem::path& path,
                    const std::vector<std::string>& wanted);

// As `parse_table`, but text that is not named as a table and has no header is a list: the one column `wanted[0]`,
// with a row for each line.
Table parse_table_or_list(const Context& context, std::string_view content, const std::filesystem::path& path,
                          const std::vector<std::string>& wanted);

// As `read_table`, but each cell of a workbook is the text that a spreadsheet shows for it: "15%" and not 0.15.
Table read_table_as_displayed(const Context& context, const std::filesystem::path& path,
                              const std::vector<std::string>& wanted);
// For a cell of that table: why its text is not known, or "" if it is.
std::string why_not_displayed(const Json& cell);

// With "_2" and so on after repeated names: JSON Lines, Parquet and data frames would lose such a column.
std::vector<std::string> distinct_names(std::vector<std::string> names);

// `write_table` for a table that is made as it is written: `next` gives its next records, and none at its end. Only
// Parquet and xlsx hold them all at once.
void write_table_in_pieces(const Context& context, const std::filesystem::path& path,
                           const std::vector<std::string>& columns,
                           const std::function<std::vector<Table::Record>()>& next);

// What `unpacked` gives for the file that the path names.
std::string read_content(const Context& context, const std::filesystem::path& path);

}  // namespace evenhand
