#include "table/fields.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "table/formats.hpp"

namespace evenhand {
namespace {

std::string column_list(const Table& table) { return shorten(fmt::format("{}", fmt::join(table.columns, ", ")), 400); }

}  // namespace

void check_map(const FieldMap& map, const std::vector<std::string>& known) {
  for (const auto& [field, column] : map) {
    if (std::ranges::find(known, field) == known.end()) {
      throw InputError("--map {}={}: no such field. The fields are {}.", field, column, fmt::join(known, ", "));
    }
  }
}

Fields::Fields(const Context& context, const std::filesystem::path& path, const std::vector<std::string>& known,
               const FieldMap& map)
    : Fields(context, read_content(context, path), path, known, map) {}

Fields::Fields(const Context& context, std::string_view content, const std::filesystem::path& path,
               const std::vector<std::string>& known, const FieldMap& map) {
  check_map(map, known);
  std::vector<std::string> wanted;
  wanted.reserve(known.size());
  for (const std::string& field : known) wanted.push_back(map.contains(field) ? map.at(field) : field);
  table_ = parse_table(context, content, path, wanted);
  for (std::size_t i = 0; i < known.size(); ++i) {
    const bool is_mapped = map.contains(known[i]);
    const bool is_taken = std::ranges::any_of(map, [&](const auto& entry) { return entry.second == wanted[i]; });
    const auto column = table_.column(wanted[i]);
    if (column && (is_mapped || !is_taken)) columns_[known[i]] = *column;
    if (!column && is_mapped) {
      throw InputError("{}: no column \"{}\" (found: {})", table_.source, wanted[i], column_list(table_));
    }
  }
  if (table_.records.empty()) throw InputError("{}: the file holds no rows", table_.source);
}

void Fields::require(const std::string& field) const {
  if (has(field)) return;
  throw InputError("{}: no column \"{}\" (found: {}). Try --map {}=COLUMN.", table_.source, field, column_list(table_),
                   field);
}

const Json& Fields::cell(const Table::Record& record, const std::string& field) const {
  static const Json absent;
  const auto found = columns_.find(field);
  return found == columns_.end() ? absent : record.cells[found->second];
}

}  // namespace evenhand
