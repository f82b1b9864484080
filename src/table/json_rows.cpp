#include "table/json_rows.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "table/limits.hpp"

namespace evenhand {
namespace {

// Rows are kept sparse until the table is known to be within the limits.
class RowBuilder {
 public:
  RowBuilder(const std::string& source, ColumnFilter filter) : table_{.source = source}, filter_(std::move(filter)) {}

  void put(std::size_t row, const std::string& name, Json value) {
    if (filter_ && !filter_(name)) return;
    const auto [entry, is_new] = places_.try_emplace(name, table_.columns.size());
    if (is_new) table_.columns.push_back(name);
    while (table_.records.size() <= row) table_.records.emplace_back(table_.records.size() + 1);
    check_shape(table_.records.size(), places_.size(), table_.source);
    cells_.push_back({row, entry->second, std::move(value)});
  }

  void add(Json object, std::size_t line) {
    if (!object.is_object()) {
      throw InputError("{}:{}: expected an object such as {{\"id\": …}}, found {}", table_.source, line,
                       object.type_name());
    }
    const std::size_t row = table_.records.size();
    table_.records.emplace_back(line);
    for (auto& [name, value] : object.get_ref<Json::object_t&>()) put(row, name, std::move(value));
  }

  Table finish() {
    check_shape(table_.records.size(), places_.size(), table_.source);
    for (Table::Record& record : table_.records) record.cells.resize(table_.columns.size());
    for (Cell& cell : cells_) table_.records[cell.row].cells[cell.column] = std::move(cell.value);
    return std::move(table_);
  }

 private:
  struct Cell {
    std::size_t row;
    std::size_t column;
    Json value;
  };

  Table table_;
  ColumnFilter filter_;
  std::unordered_map<std::string, std::size_t> places_;
  std::vector<Cell> cells_;
};

bool is_keyed_by_row(const Json& value) {
  const auto is_number = [](const auto& entry) { return parse_number(entry.first).has_value(); };
  return value.is_object() && !value.empty() && std::ranges::all_of(value.get_ref<const Json::object_t&>(), is_number);
}

// {"columns": ["id", …], "data": [[1, …], …]}
bool add_split(Json& document, RowBuilder& builder) {
  const Json& names = member(document, "columns");
  const Json& data = member(document, "data");
  const auto fits = [&](const Json& row) { return row.is_array() && row.size() == names.size(); };
  if (!names.is_array() || !data.is_array() || !std::ranges::all_of(data, fits)) return false;
  Json& rows = document["data"];
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t i = 0; i < names.size(); ++i) builder.put(row, cell_text(names[i]), std::move(rows[row][i]));
  }
  return true;
}

// {"id": [1, …], …} or {"id": {"0": 1, …}, …}
bool add_columns(Json& document, RowBuilder& builder) {
  const auto is_column = [&](const Json& value) {
    const bool is_list = value.is_array() && !element(value, 0).is_object();
    return (is_list || is_keyed_by_row(value)) && value.size() == document.front().size();
  };
  if (!std::ranges::all_of(document, is_column)) return false;
  std::unordered_map<std::string, std::size_t> rows;
  for (const auto& [name, column] : document.items()) {
    for (const auto& [key, value] : column.items()) {
      builder.put(rows.try_emplace(key, rows.size()).first->second, name, std::move(value));
    }
  }
  return true;
}

// The rows of a whole document: itself, or its one member that is an array of objects.
Json rows_in(Json document) {
  const auto holds_rows = [](const Json& value) { return element(value, 0).is_object(); };
  if (!document.is_object()) return document;
  if (is_keyed_by_row(document) && std::ranges::all_of(document, &Json::is_object)) return document;
  if (std::ranges::count_if(document, holds_rows) == 1) return std::move(*std::ranges::find_if(document, holds_rows));
  return Json::array({std::move(document)});
}

// And not JSON Lines.
bool is_document(std::string_view text, const std::string& source) {
  const std::string_view content = trim(text);
  const std::string_view first = trim(content.substr(0, content.find_first_of("\r\n")));
  const std::string name = lower(source);
  return content.starts_with('[') || first == "{" || first.ends_with('[') ||
         ((name.ends_with(".json") || contains(name, ".json.")) &&
          (first.size() == content.size() || !try_parse_json(first)));
}

}  // namespace

void each_json_line(std::string_view text, const std::string& source,
                    const std::function<void(Json, std::size_t)>& take) {
  std::size_t feed = text.find('\n');
  for (std::size_t line = 1, begin = 0; begin < text.size(); ++line) {
    if (feed < begin) feed = text.find('\n', begin);
    const std::size_t end = std::min({feed, text.substr(0, feed).find('\r', begin), text.size()});
    if (const std::string_view own = text.substr(begin, end - begin); !trim(own).empty()) {
      auto value = try_parse_json(own);
      // Only a fault needs its place in words.
      take(value ? std::move(*value) : parse_json(own, fmt::format("{}:{}", source, line)), line);
    }
    begin = end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
  }
}

Table parse_json_rows(std::string_view text, const std::string& source, const ColumnFilter& filter) {
  RowBuilder builder(source, filter);
  if (!is_document(text, source)) {
    each_json_line(text, source, [&](Json row, std::size_t line) { builder.add(std::move(row), line); });
    return builder.finish();
  }
  Json document = parse_json(text, source);
  if (document.is_object() && (add_split(document, builder) || add_columns(document, builder))) return builder.finish();
  std::size_t number = 0;
  for (Json& row : rows_in(std::move(document))) builder.add(std::move(row), ++number);
  return builder.finish();
}

void each_part_of_json_rows(std::string_view text, const std::string& source,
                            const std::function<void(const Table&)>& take) {
  if (is_document(text, source)) {
    take(parse_json_rows(text, source));
    return;
  }
  constexpr std::size_t rows_a_part = 16;
  std::size_t rows = 0;
  RowBuilder builder(source, {});
  each_json_line(text, source, [&](Json row, std::size_t line) {
    builder.add(std::move(row), line);
    if (++rows % rows_a_part == 0) take(std::exchange(builder, {source, {}}).finish());
  });
  take(builder.finish());
}

std::string format_json_lines(const Table& table) {
  std::vector<std::string> keys;
  keys.reserve(table.columns.size());
  for (const std::string& name : table.columns) keys.push_back(dump(name) + ":");
  std::string text;
  for (const Table::Record& record : table.records) {
    text += '{';
    for (std::size_t i = 0; i < keys.size(); ++i)
      text.append(i > 0 ? "," : "").append(keys[i]).append(dump(record.cells[i]));
    text += "}\n";
  }
  return text;
}

}  // namespace evenhand
