#include "table/memory_files.hpp"

#include "base/error.hpp"
#include "base/hash.hpp"
#include "table/limits.hpp"

namespace evenhand {
namespace {

// No text begins so.
constexpr std::string_view table_mark = "\x01\x02table in memory ";

}  // namespace

void MemoryFiles::put(const std::string& name, Table table) {
  check_shape(table.records.size(), table.columns.size(), name);
  for (std::size_t i = 0; i < table.records.size(); ++i) table.records[i].line = i + 1;
  const std::scoped_lock lock(mutex_);
  files_[name] = std::move(table);
}

void MemoryFiles::put(const std::string& name, std::string text) {
  const std::scoped_lock lock(mutex_);
  files_[name] = std::move(text);
}

Table MemoryFiles::table(const std::string& name, const ColumnFilter& filter) const {
  const std::scoped_lock lock(mutex_);
  const auto found = files_.find(name);
  const Table* whole = found == files_.end() ? nullptr : std::get_if<Table>(&found->second);
  if (whole == nullptr) throw InputError("{}: no such table was given", name);
  Table table;
  std::vector<std::size_t> kept;
  for (std::size_t place = 0; place < whole->columns.size(); ++place) {
    if (filter && !filter(whole->columns[place])) continue;
    kept.push_back(place);
    table.columns.push_back(whole->columns[place]);
  }
  table.records.reserve(whole->records.size());
  for (const Table::Record& record : whole->records) {
    std::vector<Json>& cells = table.records.emplace_back(record.line).cells;
    cells.reserve(kept.size());
    for (const std::size_t place : kept) cells.push_back(record.cells[place]);
  }
  return table;
}

std::string MemoryFiles::bytes(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  const auto& file = files_.at(name);
  if (const auto* text = std::get_if<std::string>(&file)) return *text;
  const auto& table = std::get<Table>(file);
  Hasher hasher = Hasher::sha256();
  const auto add = [&](const std::string& text) { hasher.add(std::to_string(text.size()) + ":").add(text); };
  for (const std::string& column : table.columns) add(column);
  for (const Table::Record& record : table.records) {
    for (const Json& cell : record.cells) add(cell_text(cell));
  }
  return std::string(table_mark) + hasher.hex();
}

bool MemoryFiles::has(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  return files_.contains(name);
}

bool is_memory_name(const std::filesystem::path& path) {
  const std::string& name = path.native();
  return name.starts_with('<') && name.ends_with('>');
}

bool is_in_memory(const Context& context, const std::filesystem::path& path) {
  return context.options().files && context.options().files->has(path.string());
}

bool stands_for_table(std::string_view bytes) { return bytes.starts_with(table_mark); }

}  // namespace evenhand
