#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "table/table.hpp"

namespace evenhand {

// From a field to the column that holds it, as --map gives them.
using FieldMap = std::map<std::string, std::string>;

// Throws InputError if `map` names a field outside `known`.
void check_map(const FieldMap& map, const std::vector<std::string>& known);

// A table, read by the names of the fields that a command knows.
class Fields {
 public:
  // Throws InputError if `map` names a field outside `known`, or a column that the file lacks, or if it has no rows.
  Fields(const Context& context, const std::filesystem::path& path, const std::vector<std::string>& known,
         const FieldMap& map);
  // From what `unpacked` gave for the file.
  Fields(const Context& context, std::string_view content, const std::filesystem::path& path,
         const std::vector<std::string>& known, const FieldMap& map);

  const Table& table() const { return table_; }
  Table take_table() && { return std::move(table_); }
  bool has(const std::string& field) const { return columns_.contains(field); }
  // Throws InputError, which lists the columns and suggests --map, unless `has(field)`.
  void require(const std::string& field) const;
  // Null for a field that the file lacks.
  const Json& cell(const Table::Record& record, const std::string& field) const;

 private:
  Table table_;
  std::map<std::string, std::size_t> columns_;
};

}  // namespace evenhand
