#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/context.hpp"
#include "base/json.hpp"

namespace evenhand {

// A user's file of rows. Cells keep the JSON types of their source; a CSV cell is text, and a missing one is null.
struct Table {
  struct Record {
    // The line where it starts, or its number where the format has no lines.
    std::size_t line = 0;
    // One for each column.
    std::vector<Json> cells;
  };

  std::string source;
  std::vector<std::string> columns;
  std::vector<Record> records;

  // Ignores letter case, and the kind of space or dash between words, unless a column has the exact name.
  std::optional<std::size_t> column(std::string_view name) const;
  // Adds a name, for which the caller adds the cells. A column that had it becomes `input_NAME`.
  void add_column(const std::string& name);
  // "replies.csv:14".
  std::string place(const Record& record) const;
};

// A cell as text: "" for null, and 12 for 12.0.
std::string cell_text(const Json& cell);
// A cell as an id or a label: trimmed, and "12" for the text "12.0".
std::string cell_id(const Json& cell);

// Reads CSV, TSV, JSON, JSON Lines, Parquet or xlsx, packed or not. `wanted` names the columns that the caller will
// look for, which tells a header from title rows. Throws InputError; warns of any row that holds something and is left
// out.
Table read_table(const Context& context, const std::filesystem::path& path,
                 const std::vector<std::string>& wanted = {});

// Whether `write_table` knows its ending.
bool is_table_name(const std::filesystem::path& path);
// Throws InputError unless `write_table` knows the path's ending and can write there.
void check_table_path(const std::filesystem::path& path);
// Writes .csv, .tsv, .jsonl, .parquet or .xlsx.
void write_table(const Context& context, const std::filesystem::path& path, const Table& table);

}  // namespace evenhand
