#include "table/formats.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <ranges>
#include <set>

#include "base/error.hpp"
#include "base/file_writer.hpp"
#include "base/files.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "table/column_key.hpp"
#include "table/compressed.hpp"
#include "table/csv.hpp"
#include "table/decode.hpp"
#include "table/json_rows.hpp"
#include "table/limits.hpp"
#include "table/memory_files.hpp"
#include "table/parquet.hpp"
#include "table/xlsx.hpp"
#include "table/zip.hpp"

namespace evenhand {
namespace fs = std::filesystem;
namespace {

const ParquetCodec& parquet(const Context& context) {
  return *static_cast<const ParquetCodec*>(context.module_symbol("parquet", "evenhand_parquet"));
}

std::string ending_of(const fs::path& path) {
  const std::string ending = lower(path.extension().string());
  return ending == ".gz" || ending == ".zst" || ending == ".zip" ? lower(path.stem().extension().string()) : ending;
}

void refuse_other_formats(std::string_view bytes, const std::string& source) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 9> others = {{
      {"\xD0\xCF\x11\xE0", "an old .xls workbook, or one with a password. Save it as .xlsx with none"},
      {"ARROW1", "an Arrow or Feather file. Save it as Parquet"},
      {"\xFF\xFF\xFF\xFF", "an Arrow stream. Save it as Parquet"},
      {"\x93NUMPY", "a NumPy array. Give a table"},
      {"SQLite format 3", "an SQLite database. Export the table as CSV"},
      {"%PDF-", "a PDF. Give a table or plain text"},
      {"{\\rtf", "rich text. Save it as plain text"},
      {"BZh91AY", "packed with bzip2. Unpack it first"},
      {"\xFD\x37zXZ", "packed with xz. Unpack it first"},
  }};
  for (const auto& [start, advice] : others) {
    if (bytes.starts_with(start)) throw InputError("{}: this is {}.", source, advice);
  }
  if (bytes.size() > 512 && bytes.substr(257, 5) == "ustar" && bytes[99] == '\0') {
    throw InputError("{}: this is a tar archive. Unpack it first.", source);
  }
}

// What was pasted from a chat may still be in Markdown's fence. Its lines keep their numbers.
std::string without_fence(std::string text) {
  static const Pattern fenced(R"((?s)\A```\w*+(?=[\r\n])(.*[\r\n])```\s*\z)");
  const auto match = text.starts_with("```") ? fenced.find(text) : std::nullopt;
  return match && !contains(match->groups[1], "\n```") ? std::string(match->groups[1]) : std::move(text);
}

Table parse_by_format(const Context& context, std::string_view content, const fs::path& path,
                      const std::vector<std::string>& wanted, CellForm form = CellForm::value,
                      const ColumnFilter& filter = {}) {
  const std::string source = path.string();
  if (stands_for_table(content) && is_in_memory(context, path)) return context.options().files->table(source, filter);
  if (is_zip(content)) {
    const Zip zip(content, source);
    if (!is_workbook(zip)) {
      throw InputError("{}: this is neither an .xlsx workbook nor a zip of one table. Save it as .xlsx or CSV.",
                       source);
    }
    return parse_xlsx(context, zip, source.substr(std::min(file_named_by(path).string().size() + 1, source.size())),
                      wanted, form);
  }
  if (!is_text(content)) {
    try {
      return parquet(context).read(content, filter);
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      throw InputError("{}: cannot read it as Parquet ({})", source, error.what());
    }
  }
  const std::string_view text = trim(content);
  if (text.empty()) throw InputError("{}: the file is empty", source);
  const std::string ending = ending_of(path);
  const bool is_named_csv = ending == ".csv" || ending == ".tsv";
  const bool looks_like_json = is_named_csv ? text.starts_with("{\"") : text.front() == '{' || text.front() == '[';
  if (looks_like_json || ending == ".json" || ending == ".jsonl") return parse_json_rows(content, source, filter);
  return parse_csv(context, content, source, wanted, filter);
}

Table within_limits(Table table, const fs::path& path) {
  table.source = path.string();
  for (const Table::Record& record : table.records) {
    for (const Json& cell : record.cells) {
      if (!cell.is_string() || cell.get_ref<const std::string&>().size() <= max_cell_bytes) continue;
      throw InputError("{}: a cell is over the limit of 16 MiB", table.place(record));
    }
  }
  return table;
}

// Rows that a script wrote go back to a script, which a byte-order mark before its first column could upset.
bool may_go_to_a_spreadsheet(const Table& table) {
  if (table.source.empty()) return true;
  const fs::path file = file_named_by(table.source);
  std::string start(2, ' ');
  std::error_code ignored;
  if (fs::is_regular_file(file, ignored)) std::ifstream(file, std::ios::binary).read(start.data(), 2);
  return start == "\xEF\xBB" || start == "\xFF\xFE" || start == "PK";
}

std::string format_by_ending(const Context& context, const Table& table, const fs::path& path) {
  const std::string ending = ending_of(path);
  if (ending == ".parquet") return parquet(context).write(table);
  if (ending == ".xlsx") return format_xlsx(table, path.string());
  if (ending == ".jsonl") return format_json_lines(table);
  if (ending == ".tsv") return format_csv(table, '\t');
  std::string text = format_csv(table, ',');
  // Without a byte-order mark, Excel takes UTF-8 for Windows-1252, and a file that begins with ID for SYLK.
  const bool is_plain = std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; }) && !text.starts_with("ID");
  if (!is_plain && may_go_to_a_spreadsheet(table)) text.insert(0, "\xEF\xBB\xBF");
  return text;
}

}  // namespace

std::vector<std::string> distinct_names(std::vector<std::string> names) {
  std::set<std::string> taken(names.begin(), names.end());
  std::set<std::string> seen;
  for (std::string& name : names) {
    if (seen.insert(name).second) continue;
    const std::string shared = name;
    for (std::size_t number = 2; !taken.insert(name).second; ++number) name = fmt::format("{}_{}", shared, number);
  }
  return names;
}

fs::path file_named_by(const fs::path& path) {
  const std::string name = lower(path.string());
  const std::size_t at = std::min(name.find(".xlsx#"), name.find(".xlsm#"));
  std::error_code ignored;
  return at == std::string::npos || fs::exists(path, ignored) ? path : fs::path(path.string().substr(0, at + 5));
}

std::string unpacked(const Context& context, std::string bytes, const std::string& source) {
  if (is_in_memory(context, source)) return bytes;
  bytes = decompress(std::move(bytes), source);
  if (is_zip(bytes)) {
    const Zip zip(bytes, source);
    if (zip.names().size() != 1) return bytes;
    bytes = zip.read(zip.names().front());
  }
  refuse_other_formats(bytes, source);
  return is_text(bytes) ? without_fence(decode_text(context, std::move(bytes), source)) : bytes;
}

bool is_text(std::string_view content) {
  return !is_zip(content) && !content.starts_with("PAR1") && !stands_for_table(content);
}

std::string read_bytes(const Context& context, const fs::path& path) {
  return is_in_memory(context, path) ? context.options().files->bytes(path.string()) : read_file(file_named_by(path));
}

std::string read_content(const Context& context, const fs::path& path) {
  return unpacked(context, read_bytes(context, path), path.string());
}

std::string read_text(const Context& context, const fs::path& path) {
  std::string content = read_content(context, path);
  if (!is_text(content)) throw InputError("{}: this is not plain text", path.string());
  return content;
}

Table parse_table(const Context& context, std::string_view content, const fs::path& path,
                  const std::vector<std::string>& wanted) {
  return within_limits(parse_by_format(context, content, path, wanted), path);
}

Table parse_columns(const Context& context, std::string_view content, const fs::path& path,
                    const std::vector<std::string>& wanted) {
  std::set<std::string> keys;
  for (const std::string& name : wanted) keys.insert(column_key(name));
  // JSON names its columns anew in each row.
  std::map<std::string, bool> met;
  const ColumnFilter is_wanted = [&](const std::string& name) {
    const auto [entry, is_new] = met.try_emplace(name);
    if (is_new) entry->second = keys.contains(column_key(name));
    return entry->second;
  };
  Table table = within_limits(parse_by_format(context, content, path, wanted, CellForm::value, is_wanted), path);
  for (const std::string& name : table.columns) met.try_emplace(name);
  for (const std::string& name : wanted) {
    if (table.column(name)) continue;
    throw InputError("{}: no column \"{}\" (found: {})", table.source, name,
                     shorten(fmt::format("{}", fmt::join(std::views::keys(met), ", ")), 400));
  }
  return table;
}

Table parse_table_or_list(const Context& context, std::string_view content, const fs::path& path,
                          const std::vector<std::string>& wanted) {
  static const std::set<std::string> table_endings = {".csv", ".tsv", ".json", ".jsonl", ".ndjson"};
  if (!is_text(content) || table_endings.contains(ending_of(path)) || has_header(content, wanted)) {
    return parse_table(context, content, path, wanted);
  }
  Table table{.columns = {wanted.at(0)}};
  std::size_t number = 0;
  for (const std::string& line : split(with_plain_line_ends(content), '\n')) {
    if (++number; !trim(line).empty()) table.records.emplace_back(number).cells.emplace_back(line);
  }
  return within_limits(std::move(table), path);
}

Table read_table(const Context& context, const fs::path& path, const std::vector<std::string>& wanted) {
  return parse_table(context, read_content(context, path), path, wanted);
}

Table read_table_as_displayed(const Context& context, const fs::path& path, const std::vector<std::string>& wanted) {
  return within_limits(parse_by_format(context, read_content(context, path), path, wanted, CellForm::displayed), path);
}

std::string why_not_displayed(const Json& cell) {
  // No file gives a cell of this type.
  return cell.is_binary() ? std::string(cell.get_binary().begin(), cell.get_binary().end()) : "";
}

bool is_table_name(const fs::path& path) {
  static const std::set<std::string> endings = {".csv", ".tsv", ".jsonl", ".parquet", ".xlsx"};
  return is_memory_name(path) || endings.contains(lower(path.extension().string()));
}

void check_table_path(const fs::path& path) {
  if (is_memory_name(path)) return;
  if (!is_table_name(path)) {
    throw InputError("{}: the name must end in .csv, .tsv, .jsonl, .parquet or .xlsx", path.string());
  }
  check_writable(path);
}

void write_table(const Context& context, const fs::path& path, const Table& table) {
  check_table_path(path);
  const std::vector<std::string> names = distinct_names(table.columns);
  if (is_memory_name(path)) {
    if (!context.options().files)
      throw InputError("{}: the name must end in .csv or another table's ending", path.string());
    context.options().files->put(path.string(), Table{.columns = names, .records = table.records});
    return;
  }
  write_file(path, names == table.columns ? format_by_ending(context, table, path)
                                          : format_by_ending(context, {table.source, names, table.records}, path));
}

void write_table_in_pieces(const Context& context, const fs::path& path, const std::vector<std::string>& columns,
                           const std::function<std::vector<Table::Record>()>& next) {
  check_table_path(path);
  const std::string ending = ending_of(path);
  Table table{.columns = distinct_names(columns), .records = next()};
  std::vector<Table::Record> more = next();
  if (more.empty() || ending == ".parquet" || ending == ".xlsx" || is_memory_name(path)) {
    for (; !more.empty(); more = next()) std::ranges::move(more, std::back_inserter(table.records));
    write_table(context, path, table);
    return;
  }
  const auto text_of = [&](const Table& piece) {
    return ending == ".jsonl" ? format_json_lines(piece) : format_csv(piece, ending == ".tsv" ? '\t' : ',');
  };
  const std::size_t header = text_of({.columns = table.columns}).size();
  FileWriter file(path);
  // Any later piece may need the byte-order mark.
  if (ending == ".csv") file.add("\xEF\xBB\xBF");
  file.add(text_of(table));
  for (table.records = std::move(more); !table.records.empty(); table.records = next())
    file.add(std::string_view(text_of(table)).substr(header));
  file.finish();
}

}  // namespace evenhand
