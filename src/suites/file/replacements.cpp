#include "suites/file/replacements.hpp"

#include <set>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"
#include "table/column_key.hpp"
#include "table/limits.hpp"

namespace evenhand {
namespace {

// Returns whether the cell held `from`.
bool replace_in_cell(TemplateRow& row, TemplateCell& cell, const std::string& from, const std::string& to) {
  if (from.empty() || !contains(cell.text, from)) return false;
  std::size_t bytes = cell.text.size();
  for (auto at = cell.text.find(from); at != std::string::npos; at = cell.text.find(from, at + from.size()))
    bytes += to.size();
  if (bytes > max_cell_bytes) throw InputError("{}: with [replace], a cell is over the limit of 16 MiB", row.place);
  std::string replaced = replace_all(cell.text, from, to);
  // The row holds its columns `prompt` and `system` a second time.
  for (std::string* copy : {&row.prompt, &row.system}) {
    if (*copy == trim(cell.text)) *copy = trim(replaced);
  }
  cell.text = std::move(replaced);
  return true;
}

}  // namespace

void replace_in_cells(const Toml& columns, std::vector<TemplateRow>& rows) {
  static const std::set<std::string> already_read = {"messages", "turns", "tools", "id"};
  for (const std::string& column : columns.keys()) {
    const std::string key = column_key(column);
    if (already_read.contains(key))
      throw InputError("{}: [replace] is for columns of plain text, and not for {}", columns.place(column), column);
    const Toml replacements = *columns.table(column);
    for (const std::string& from : replacements.keys()) {
      const std::string to = *replacements.text(from);
      bool is_found = false;
      for (TemplateRow& row : rows) {
        for (TemplateCell& cell : row.cells)
          is_found = (column_key(cell.column) == key && replace_in_cell(row, cell, from, to)) || is_found;
      }
      if (is_found) continue;
      throw InputError(R"({}: no cell of a column "{}" holds "{}". Correct this line, or remove it.)",
                       replacements.place(from), column, shorten(from, 60));
    }
  }
}

}  // namespace evenhand
