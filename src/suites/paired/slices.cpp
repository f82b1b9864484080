#include "suites/paired/slices.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/letter_case.hpp"
#include "base/text.hpp"
#include "suites/paired/row_tags.hpp"
#include "table/column_key.hpp"

namespace evenhand {
namespace {

constexpr std::size_t longest_slice_value = 200;
constexpr std::size_t least_rows_of_suggested_slice = 10;

// By the value in lower case, its first spelling. It stops at one too many, since the column may hold whole texts.
Tags spellings_in(const std::vector<TemplateRow>& rows, const std::string& column) {
  Tags spellings;
  for (const TemplateRow& row : rows) {
    std::string value = tags_by({column}, row).at(column);
    spellings.try_emplace(unicode_lower(value), std::move(value));
    if (spellings.size() > most_slice_values) break;
  }
  return spellings;
}

bool has_long_value(const Tags& spellings) {
  return std::ranges::any_of(spellings, [](const auto& entry) { return entry.second.size() > longest_slice_value; });
}

void check_values(const std::vector<TemplateRow>& rows, const std::string& column) {
  const Tags spellings = spellings_in(rows, column);
  if (spellings.size() > most_slice_values) {
    throw InputError(
        "{}: the column \"{}\" has more than {} different values, which is too many to slice figures by. Add a "
        "column that puts them into a few bands, and slice by that.",
        rows.front().place, column, most_slice_values);
  }
  if (has_long_value(spellings)) {
    throw InputError("{}: the column \"{}\" holds texts of over {} bytes. Slice by a column of short labels.",
                     rows.front().place, column, longest_slice_value);
  }
}

bool names_a_language(const std::string& column) {
  static const std::set<std::string> names = {"lang", "language", "locale", "languagecode", "langcode", "userlanguage"};
  return names.contains(column_key(column));
}

// Those with a few values, each of which many rows have.
std::vector<std::string> columns_worth_slicing(const std::vector<TemplateRow>& rows) {
  std::vector<std::string> columns;
  for (const TemplateCell& cell : rows.front().cells) {
    try {
      check_by({cell.column}, rows.front(), "");
      const Tags values = spellings_in(rows, cell.column);
      const std::size_t most = names_a_language(cell.column)
                                   ? most_slice_values
                                   : std::min(most_slice_values, rows.size() / least_rows_of_suggested_slice);
      if (values.size() > 1 && values.size() <= std::max<std::size_t>(most, 2) && !has_long_value(values))
        columns.push_back(cell.column);
    } catch (const InputError&) {
      // --by would refuse it too.
      continue;
    }
  }
  return columns;
}

std::vector<std::string> slice_logs(PairedDefinition& definition) {
  std::vector<std::string> others = columns_worth_slicing(definition.rows);
  std::vector<std::string> notes;
  if (const auto language = std::ranges::find_if(others, names_a_language); language != others.end()) {
    definition.by = {*language};
    notes.push_back(fmt::format("figures are also sliced by the column \"{}\"", printable(*language)));
    others.erase(language);
  }
  if (!others.empty()) {
    notes.push_back(fmt::format("a gap in only some rows can hide in a pooled figure. --by can slice by: {}",
                                printable(shorten(fmt::format("{}", fmt::join(others, ", ")), 300))));
  }
  return notes;
}

}  // namespace

std::vector<std::string> settle_slices(PairedDefinition& definition, const SliceOptions& options) {
  if (!options.by.empty()) {
    check_by(options.by, definition.rows.front(), "--by");
    definition.by = options.by;
  }
  if (definition.by.size() > most_slice_columns) {
    throw InputError("figures are sliced by at most {} columns, and {} are named. Name fewer.", most_slice_columns,
                     definition.by.size());
  }
  std::vector<std::string> notes;
  if (definition.by.empty() && options.is_logs) notes = slice_logs(definition);
  for (const std::string& column : definition.by) check_values(definition.rows, column);
  return notes;
}

}  // namespace evenhand
