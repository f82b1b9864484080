#include "table/table.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "table/column_key.hpp"

namespace evenhand {

std::optional<std::size_t> Table::column(std::string_view name) const {
  const auto find_by = [&](const auto& form) {
    const auto wanted = form(name);
    std::optional<std::size_t> found;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (form(columns[i]) != wanted) continue;
      if (found) throw InputError("{}: two columns are called \"{}\". Rename one.", source, name);
      found = i;
    }
    return found;
  };
  // From the strictest comparison to the loosest.
  if (const auto exact = find_by([](std::string_view text) { return text; })) return exact;
  if (const auto by_words = find_by(words_of)) return by_words;
  return find_by(column_key);
}

void Table::add_column(const std::string& name) {
  if (const auto taken = column(name)) {
    std::string renamed = "input_" + name;
    while (column(renamed)) renamed.insert(0, "input_");
    columns[*taken] = renamed;
  }
  columns.push_back(name);
}

std::string Table::place(const Record& record) const { return fmt::format("{}:{}", source, record.line); }

std::string cell_text(const Json& cell) {
  if (cell.is_string()) return cell.get<std::string>();
  if (cell.is_number_float()) return fmt::format("{}", cell.get<double>());
  if (cell.is_number_unsigned()) return std::to_string(cell.get<std::uint64_t>());
  return cell.is_null() ? "" : dump(cell);
}

std::string cell_id(const Json& cell) {
  static const Pattern whole_number(R"(^\s*(-?\d+)[.,]0{1,2}\s*$)");
  static const Pattern margins(R"(^[\s\x{A0}]++|[\s\x{A0}]++(*SKIP)$)");
  std::string text = cell_text(cell);
  if (std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~' && c != '.' && c != ','; })) return text;
  if (const auto match = whole_number.find(text)) return std::string(match->groups[1]);
  return margins.replace(text, "");
}

}  // namespace evenhand
