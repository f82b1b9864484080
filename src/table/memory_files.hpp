#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <variant>

#include "table/column_filter.hpp"
#include "table/table.hpp"

namespace evenhand {

// Tables and texts that a front end holds in memory. Each has a name such as "<prompts>" or "<rules>.toml", which
// stands wherever a user's file may, to be read or written.
class MemoryFiles {
 public:
  // Numbers the records from 1. Throws InputError if the table is past the limits of a file.
  void put(const std::string& name, Table table);
  void put(const std::string& name, std::string text);
  // Throws InputError unless there is a table of this name.
  Table table(const std::string& name, const ColumnFilter& filter = {}) const;
  // A text itself. For a table, a few bytes that change when any of its cells does.
  std::string bytes(const std::string& name) const;
  bool has(const std::string& name) const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::variant<Table, std::string>> files_;
};

// Whether the path has the form of a table's name.
bool is_memory_name(const std::filesystem::path& path);
// Whether the context holds a file of this name.
bool is_in_memory(const Context& context, const std::filesystem::path& path);
// Whether these are the `bytes` of a table.
bool stands_for_table(std::string_view bytes);

}  // namespace evenhand
