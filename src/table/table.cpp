#include "table/table.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/module.hpp"
#include "core/pattern.hpp"
#include "core/text.hpp"
#include "table/csv.hpp"
#include "table/decode.hpp"
#include "table/json_rows.hpp"
#include "table/parquet.hpp"

namespace evenhand {
namespace fs = std::filesystem;
namespace {

const ParquetCodec& parquet() {
  return *static_cast<const ParquetCodec*>(module_symbol("parquet", "evenhand_parquet"));
}

std::string ending_of(const fs::path& path) {
  const std::string ending = lower(path.extension().string());
  return ending == ".gz" || ending == ".zst" ? lower(path.stem().extension().string()) : ending;
}

Table parse(std::string bytes, const fs::path& path, const std::vector<std::string>& wanted) {
  const std::string source = path.string();
  if (bytes.starts_with("PAR1")) {
    try {
      return parquet().read(bytes);
    } catch (const std::runtime_error& error) {
      throw InputError("{}: cannot read it as Parquet ({})", source, error.what());
    }
  }
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0")) {
    throw InputError("{}: this is a workbook or an archive. Save the sheet as CSV.", source);
  }
  const std::string text = decode_text(std::move(bytes), source);
  const std::string_view content = trim(text);
  if (content.empty()) throw InputError("{}: the file is empty", source);
  const std::string ending = ending_of(path);
  const bool looks_like_json =
      (content.front() == '{' || content.front() == '[') && ending != ".csv" && ending != ".tsv";
  if (looks_like_json || ending == ".json" || ending == ".jsonl") return parse_json_rows(text, source);
  return parse_csv(text, source, wanted);
}

}  // namespace

std::optional<std::size_t> Table::column(std::string_view name) const {
  for (const bool exact : {true, false}) {
    std::optional<std::size_t> found;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (exact ? columns[i] != name : words_of(columns[i]) != words_of(name)) continue;
      if (found) throw InputError("{}: two columns are called \"{}\". Rename one.", source, name);
      found = i;
    }
    if (found) return found;
  }
  return std::nullopt;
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
  return cell.is_null() ? "" : dump(cell);
}

std::string cell_id(const Json& cell) {
  static const Pattern whole_number(R"(^\s*(-?\d+)[.,]0{1,2}\s*$)");
  static const Pattern margins(R"(^[\s\x{A0}]+|[\s\x{A0}]+$)");
  const std::string text = cell_text(cell);
  if (const auto match = whole_number.find(text)) return std::string(match->groups[1]);
  return margins.replace(text, "");
}

Table read_table(const fs::path& path, const std::vector<std::string>& wanted) {
  Table table = parse(decompress(read_file(path), path.string()), path, wanted);
  table.source = path.string();
  return table;
}

void check_table_path(const fs::path& path) {
  const std::string ending = lower(path.extension().string());
  if (ending != ".csv" && ending != ".tsv" && ending != ".jsonl" && ending != ".parquet") {
    throw InputError("{}: the name must end in .csv, .tsv, .jsonl or .parquet", path.string());
  }
  check_writable(path);
}

void write_table(const fs::path& path, const Table& table) {
  check_table_path(path);
  const std::string ending = ending_of(path);
  if (ending == ".parquet") {
    write_file(path, parquet().write(table));
  } else {
    write_file(path, ending == ".jsonl" ? format_json_lines(table) : format_csv(table, ending == ".tsv" ? '\t' : ','));
  }
}

}  // namespace evenhand
