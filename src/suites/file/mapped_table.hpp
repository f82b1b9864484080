#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "suites/file/settings.hpp"
#include "suites/templates/rows.hpp"
#include "table/table.hpp"

namespace evenhand {

// A field, and the columns that stand for it unless [fields] says otherwise. The first that a table has is used.
struct FieldSpec {
  std::string_view name;
  std::vector<std::string> columns;
};

std::vector<std::string_view> names_of(const std::vector<FieldSpec>& fields);

// A table of a suite file, read by the names of its shape's fields.
class MappedTable {
 public:
  // Throws InputError if the file names a column that the table lacks.
  MappedTable(Table table, const SuiteFile& file, const RowSource& source, const std::vector<FieldSpec>& fields);

  const Table& table() const { return table_; }
  const RowSource& source() const { return source_; }
  bool has(const std::string& field) const { return columns_.contains(field) || templates_.contains(field); }
  // Throws InputError, which lists the columns, unless it has one of them.
  void require(const std::vector<std::string>& fields) const;
  // Throws InputError, which begins with `place`, unless it has the column.
  void require_column(const std::string& name, const std::string& place) const { column_named(name, place); }
  // Throws InputError unless each slot of the setting is a column, or one of `others`.
  void check_slots(const FileSetting& text, const Tags& others = {}) const;

 private:
  friend class MappedRow;

  // A column, and the keys that lead to a value within its JSON.
  struct Location {
    std::size_t column = 0;
    std::vector<std::string> keys;
  };

  std::optional<Location> located(const std::string& name) const;
  Location column_named(const std::string& name, const std::string& place) const;
  std::string columns_found() const;

  Table table_;
  const SuiteFile& file_;
  const RowSource& source_;
  std::map<std::string, Location> columns_;
  Tags templates_;
};

// Any of its functions throws InputError, which names the row, on a cell that cannot be used.
class MappedRow {
 public:
  MappedRow(const MappedTable& table, const Table::Record& record) : table_(table), record_(record) {}

  const MappedTable& table() const { return table_; }
  std::string place() const { return table_.table_.place(record_); }
  [[noreturn]] void reject(const std::string& cause) const;
  // Whether [where] keeps it.
  bool is_wanted() const;

  // Trimmed, and replaced if [values] says so. Empty for a field that the table lacks.
  std::string text(const std::string& field) const;
  std::string required_text(const std::string& field) const;
  // As `text`, and "12" for "12.0".
  std::string id(const std::string& field) const;
  // The cell's JSON, which a CSV file holds as text.
  Json json(const std::string& field) const;
  // Of columns that the table has.
  std::vector<TemplateCell> cells(const std::vector<std::string>& columns) const;
  // With each slot filled from its column, or else from `others`. A cell is never read for slots.
  std::string filled(const std::string& text, const Tags& others = {}) const;
  // The row's own language, or else its source's.
  std::string language() const;

 private:
  Json cell_at(const MappedTable::Location& location) const;

  const MappedTable& table_;
  const Table::Record& record_;
};

// What [values.FIELD] says that a value stands for, or else the value.
std::string meaning_of(const SuiteFile& file, const std::string& field, const std::string& value);

}  // namespace evenhand
