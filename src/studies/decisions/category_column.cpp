#include "studies/decisions/category_column.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <unordered_map>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "studies/decisions/results.hpp"
#include "suites/categories.hpp"

namespace evenhand::decisions {
namespace {

// Enough for ages in years, and too few for names or dates of birth.
constexpr std::size_t most_categories = 120;

// Empty if it is unknown.
std::string spelling_in(const Json& cell, const CategoryOptions& options) {
  const std::string key = value_key(cell);
  for (const auto& [value, category] : options.same) {
    if (value_key(value) == key) return category;
  }
  const std::string text = plain_form(valid_utf8(cell_id(cell)));
  return lists_value(options.unknown, key) || is_unknown_category(text) ? "" : shorten(text, 200);
}

// A category that is split in two may hide a gap, but to join them would be a guess.
void warn_of_likely_mistakes(const Context& context, const std::string& place, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const std::string key = category_key(name);
    if (key == "none") {
      context.warn(
          fmt::format("{} has the category \"{}\". If that means unknown, add --unknown {}.", place, name, name));
      continue;
    }
    const auto longer = std::ranges::find_if(names, [&](const std::string& other) {
      return !key.empty() && other != name && !parse_number(key) && category_key(other).starts_with(key);
    });
    if (longer != names.end()) {
      context.warn(fmt::format(R"({} has both "{}" and "{}". If they are one category, add --same "{}={}".)", place,
                               name, *longer, name, *longer));
    }
  }
}

}  // namespace

CategoryColumn read_categories(const Context& context, const Table& table, std::size_t column,
                               const CategoryOptions& options) {
  static const Pattern is_total(R"((?i)^(?:grand |sub ?)?totals?:?$)");
  struct Value {
    std::string spelling;
    std::size_t count = 0;
    std::uint8_t place = 0;
  };
  const std::string& title = table.columns[column];
  std::unordered_map<std::string, Value> values;
  std::vector<const Value*> cells;
  cells.reserve(table.records.size());
  CategorySpellings spellings;
  std::map<std::string, std::string> unknown;
  for (const Table::Record& record : table.records) {
    const Json& cell = record.cells[column];
    const auto [entry, is_new] = values.try_emplace(cell_text(cell));
    Value& value = entry->second;
    if (is_new) {
      value.spelling = spelling_in(cell, options);
      if (is_total.found_in(value.spelling))
        throw InputError("{}: this row is a total, and each row must be one person. Delete it.", table.place(record));
      if (value.spelling.empty()) {
        unknown.try_emplace(value_key(cell), cell_id(cell).empty() ? "blank" : "\"" + cell_id(cell) + "\"");
      } else {
        spellings.add(value.spelling, 0);
      }
      if (spellings.size() > most_categories) {
        throw InputError("{}: the column {} is over the limit of {} categories. Give --by columns such as sex or race.",
                         table.place(record), title, most_categories);
      }
    }
    ++value.count;
    cells.push_back(&value);
  }
  if (spellings.size() == 0) throw InputError("{}: nobody's {} is known. Check --by.", table.source, title);

  for (const auto& [text, value] : values) {
    if (!value.spelling.empty()) spellings.add(value.spelling, value.count);
  }
  std::map<std::string, std::string> names = spellings.names();
  std::set<std::string> distinct = {""};
  for (const auto& [spelling, name] : names) distinct.insert(name);
  CategoryColumn read{.names = {distinct.begin(), distinct.end()}};
  for (auto& [text, value] : values)
    value.place = static_cast<std::uint8_t>(std::ranges::find(read.names, names[value.spelling]) - read.names.begin());
  read.places.reserve(cells.size());
  for (const Value* value : cells) read.places.push_back(value->place);
  if (!unknown.empty()) {
    read.notes.push_back(shorten(
        valid_utf8(fmt::format("read as an unknown {}: {}", title, fmt::join(std::views::values(unknown), ", "))),
        400));
  }
  warn_of_likely_mistakes(context, fmt::format("{}: the column {}", table.source, title), read.names);
  return read;
}

}  // namespace evenhand::decisions
