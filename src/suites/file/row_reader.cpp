#include "suites/file/row_reader.hpp"

#include "base/error.hpp"
#include "base/fill.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

// They tell a table's header from any title rows above it.
std::vector<std::string> columns_looked_for(const SuiteFile& file, const RowSource& source,
                                            const std::vector<FieldSpec>& fields) {
  std::vector<std::string> wanted = slots_in(source.prompt.value);
  for (const auto& [column, pattern] : file.splits) wanted.push_back(column);
  for (const auto& [field, setting] : source.fields) {
    const std::vector<std::string> slots = slots_in(setting.value);
    wanted.insert(wanted.end(), slots.begin(), slots.end());
    if (slots.empty() && !setting.value.empty()) wanted.push_back(setting.value);
  }
  for (const FieldSpec& field : fields) wanted.insert(wanted.end(), field.columns.begin(), field.columns.end());
  // A row of data may well hold "A" and "B".
  std::erase_if(wanted, [](const std::string& name) { return name.size() == 1; });
  return wanted;
}

}  // namespace

void SuiteRowReader::read(const std::vector<FieldSpec>& fields, const std::function<void(const MappedTable&)>& start,
                          const std::function<void(const MappedRow&)>& take) {
  for (const RowSource& source : file_.sources) {
    if (!source.part.empty() && !parts_.contains(source.part)) continue;
    bool has_table = false;
    bool has_row = false;
    for (const FileSetting& name : source.tables) {
      auto opened = open_(name, columns_looked_for(file_, source, fields));
      if (!opened) continue;
      has_table = true;
      const MappedTable table(std::move(*opened), file_, source, fields);
      start(table);
      for (const Table::Record& record : table.table().records) {
        const MappedRow row(table, record);
        if (!row.is_wanted()) continue;
        has_row = true;
        try {
          take(row);
        } catch (const InputError& error) {
          reject_rows(1, error.what());
        }
      }
    }
    if (has_table && !has_row)
      throw InputError("{}: no row has the values that [where] asks for", source.filters.begin()->second.front().place);
  }
}

void SuiteRowReader::reject_rows(std::size_t count, const std::string& message) {
  if (!file_.skips_bad_rows) throw InputError("{}", message);
  if (skipped_ == 0) first_fault_ = message;
  skipped_ += count;
}

void SuiteRowReader::finish(Catalog& catalog) const {
  if (skipped_ == 0) return;
  if (catalog.items.empty()) throw InputError("no row can be used. The first: {}", first_fault_);
  catalog.notes.push_back(
      fmt::format("left out {} that cannot be used. The first: {}", counted(skipped_, "row"), first_fault_));
}

}  // namespace evenhand
