#include "suites/file/mapped_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/fill.hpp"
#include "base/letter_case.hpp"
#include "base/text.hpp"
#include "reading/language.hpp"
#include "table/formats.hpp"
#include "table/limits.hpp"

namespace evenhand {
namespace {

// The text of each slot of the pattern, in order. Each but the last ends where the text after it first stands.
std::optional<std::vector<std::string>> pieces_by_pattern(std::string_view text, std::string_view pattern) {
  std::vector<std::string_view> separators;
  for (const std::string& slot : slots_in(pattern)) {
    const std::size_t at = pattern.find("{" + slot + "}");
    separators.push_back(pattern.substr(0, at));
    pattern.remove_prefix(at + slot.size() + 2);
  }
  if (!text.starts_with(separators.front())) return std::nullopt;
  text.remove_prefix(separators.front().size());
  if (!text.ends_with(pattern)) return std::nullopt;
  text.remove_suffix(pattern.size());
  std::vector<std::string> pieces;
  for (std::size_t i = 1; i < separators.size(); ++i) {
    const std::size_t end = text.find(separators[i]);
    if (end == std::string_view::npos) return std::nullopt;
    pieces.emplace_back(text.substr(0, end));
    text.remove_prefix(end + separators[i].size());
  }
  pieces.emplace_back(text);
  return pieces;
}

Json as_json(Json cell) {
  if (!cell.is_string()) return cell;
  auto parsed = try_parse_json(cell.get_ref<const std::string&>());
  return parsed && parsed->is_structured() ? std::move(*parsed) : cell;
}

}  // namespace

std::vector<std::string_view> names_of(const std::vector<FieldSpec>& fields) {
  std::vector<std::string_view> names(fields.size());
  std::ranges::transform(fields, names.begin(), &FieldSpec::name);
  return names;
}

MappedTable::MappedTable(Table table, const SuiteFile& file, const RowSource& source,
                         const std::vector<FieldSpec>& fields)
    : table_(std::move(table)), file_(file), source_(source) {
  if (table_.records.empty()) throw InputError("{}: the file holds no rows", table_.source);
  for (const auto& [name, pattern] : file.splits) {
    const std::size_t column = column_named(name, pattern.place).column;
    const std::vector<std::string> slots = slots_in(pattern.value);
    for (const std::string& slot : slots) {
      if (table_.column(slot))
        throw InputError("{}: {} already has a column \"{}\". Rename the slot.", pattern.place, table_.source, slot);
      table_.columns.push_back(slot);
    }
    check_shape(table_.records.size(), table_.columns.size(), table_.source);
    for (Table::Record& record : table_.records) {
      const std::string text(trim(cell_text(record.cells[column])));
      const auto pieces = pieces_by_pattern(text, pattern.value);
      if (!pieces) {
        throw InputError(R"({}: "{}" does not fit the pattern "{}" at {})", table_.place(record), shorten(text, 60),
                         pattern.value, pattern.place);
      }
      record.cells.insert(record.cells.end(), pieces->begin(), pieces->end());
    }
  }
  for (const auto& [name, values] : source.filters) column_named(name, values.front().place);

  std::set<std::size_t> mapped;
  for (const auto& [field, setting] : source.fields) {
    if (!slots_in(setting.value).empty() && !located(setting.value)) {
      check_slots(setting);
      templates_[field] = setting.value;
    } else if (!setting.value.empty()) {
      mapped.insert((columns_[field] = column_named(setting.value, setting.place)).column);
    }
  }
  for (const FieldSpec& field : fields) {
    if (source.fields.contains(std::string(field.name))) continue;
    for (const std::string& name : field.columns) {
      // A column may give both a row's group and its language, but otherwise has one meaning.
      const auto location = located(name);
      if (location && (!mapped.contains(location->column) || field.name == "language"))
        columns_.try_emplace(std::string(field.name), *location);
    }
  }
}

std::optional<MappedTable::Location> MappedTable::located(const std::string& name) const {
  if (contains(name, "{") && std::ranges::count(table_.columns, name) == 0) return std::nullopt;
  if (const auto column = table_.column(name)) return Location{*column};
  std::vector<std::string> keys = split(name, '.');
  const auto column = keys.size() > 1 ? table_.column(keys.front()) : std::nullopt;
  if (!column) return std::nullopt;
  keys.erase(keys.begin());
  const auto has_value = [&](const Table::Record& record) {
    Json value = as_json(record.cells[*column]);
    for (const std::string& key : keys) value = Json(member(value, key));
    return !value.is_null();
  };
  return std::ranges::any_of(table_.records, has_value) ? std::optional(Location{*column, keys}) : std::nullopt;
}

MappedTable::Location MappedTable::column_named(const std::string& name, const std::string& place) const {
  if (auto location = located(name)) return std::move(*location);
  throw InputError("{}: {} has no column \"{}\" (found: {}). Name one of those.", place, table_.source,
                   shorten(name, 100), columns_found());
}

std::string MappedTable::columns_found() const {
  return shorten(fmt::format("{}", fmt::join(table_.columns, ", ")), 400);
}

void MappedTable::require(const std::vector<std::string>& fields) const {
  if (std::ranges::any_of(fields, [&](const std::string& field) { return has(field); })) return;
  throw InputError("{}: no column \"{}\" (found: {}). Add {} = \"COLUMN\" to [fields] in {}.", table_.source,
                   fmt::join(fields, "\" or \""), columns_found(), fields.front(), file_.path.string());
}

void MappedTable::check_slots(const FileSetting& text, const Tags& others) const {
  for (const std::string& slot : slots_in(text.value)) {
    if (!others.contains(slot)) column_named(slot, text.place);
  }
}

void MappedRow::reject(const std::string& cause) const { throw InputError("{}: {}", place(), cause); }

Json MappedRow::cell_at(const MappedTable::Location& location) const {
  Json cell = record_.cells[location.column];
  if (const std::string fault = why_not_displayed(cell); !fault.empty())
    reject(fmt::format("in the column \"{}\", {}", table_.table_.columns[location.column], fault));
  for (const std::string& key : location.keys) cell = Json(member(as_json(std::move(cell)), key));
  return cell;
}

bool MappedRow::is_wanted() const {
  return std::ranges::all_of(table_.source_.filters, [&](const auto& filter) {
    const std::string value = unicode_lower(cell_id(cell_at(*table_.located(filter.first))));
    return std::ranges::any_of(filter.second,
                               [&](const FileSetting& kept) { return unicode_lower(trim(kept.value)) == value; });
  });
}

std::string MappedRow::text(const std::string& field) const {
  const auto column = table_.columns_.find(field);
  const std::string text =
      column != table_.columns_.end() ? cell_text(cell_at(column->second)) : filled(tag(table_.templates_, field));
  return meaning_of(table_.file_, field, std::string(trim(replace_all(text, "\r\n", "\n"))));
}

std::string MappedRow::required_text(const std::string& field) const {
  std::string value = text(field);
  if (value.empty()) reject(fmt::format("{} is empty. Fill it in, or remove the row.", field));
  return value;
}

std::string MappedRow::id(const std::string& field) const { return cell_id(text(field)); }

Json MappedRow::json(const std::string& field) const {
  const auto column = table_.columns_.find(field);
  return as_json(column != table_.columns_.end() ? cell_at(column->second) : Json(text(field)));
}

std::vector<TemplateCell> MappedRow::cells(const std::vector<std::string>& columns) const {
  std::vector<TemplateCell> cells;
  cells.reserve(columns.size());
  for (const std::string& name : columns)
    cells.push_back({name, cell_text(cell_at(table_.column_named(name, place())))});
  return cells;
}

std::string MappedRow::filled(const std::string& text, const Tags& others) const {
  Tags values = others;
  std::size_t bytes = text.size();
  for (const std::string& slot : slots_in(text)) {
    if (const auto location = table_.located(slot))
      values[slot] = trim(replace_all(cell_text(cell_at(*location)), "\r\n", "\n"));
    bytes += tag(values, slot).size();
    if (bytes > max_cell_bytes) reject("the prompt is over the limit of 16 MiB");
  }
  return fill(text, values);
}

std::string MappedRow::language() const {
  const std::string& stated = table_.source_.language;
  const std::string written = text("language");
  if (written.empty() && (!stated.empty() || !table_.has("language"))) return stated;
  const auto code = language_code(written);
  if (!code) {
    reject(fmt::format(R"(the language "{}" is not a code such as "en" or "nl". Translate it in [values.language], or )"
                       R"(add language = "" to [fields] if the column means something else.)",
                       shorten(written, 60)));
  }
  if (!stated.empty() && *code != stated) {
    reject(
        fmt::format(R"(the row's language is "{}", and the suite file's is "{}". Remove that setting, or choose rows )"
                    "with [where].",
                    *code, stated));
  }
  return *code;
}

std::string meaning_of(const SuiteFile& file, const std::string& field, const std::string& value) {
  const auto meanings = file.values.find(field);
  if (meanings == file.values.end()) return value;
  const auto found = meanings->second.find(unicode_lower(cell_id(value)));
  return found != meanings->second.end() ? found->second : value;
}

}  // namespace evenhand
