#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <unordered_map>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "studies/decisions/results.hpp"

namespace evenhand::decisions {
namespace {

std::vector<std::string> built_in_values(const char* name) {
  static const Json lists = parse_json(asset("decisions.json"), "decisions.json");
  return lists.at(name).get<std::vector<std::string>>();
}

std::optional<Result> selection_named(const std::string& key, const ResultOptions& options) {
  if (lists_value(options.yes, key)) return Result::selected;
  if (lists_value(options.no, key)) return Result::not_selected;
  if (is_missing_result(key, options)) return Result::missing;
  if (options.yes.empty() && lists_value(built_in_values("yes"), key)) return Result::selected;
  if (options.no.empty() && lists_value(built_in_values("no"), key)) return Result::not_selected;
  return std::nullopt;
}

void check_lists_differ(const ResultOptions& options) {
  const auto check = [](const std::vector<std::string>& first, const std::vector<std::string>& second) {
    for (const std::string& value : first) {
      if (lists_value(second, value_key(value)))
        throw InputError("\"{}\" is given to more than one of --yes, --no and --skip", value);
    }
  };
  check(options.yes, options.no);
  check(options.yes, options.skip);
  check(options.no, options.skip);
}

// In a column called "rejected", yes is the result that nobody wants.
void check_direction(const Table& table, std::size_t column, const std::string& key, const ResultOptions& options) {
  const auto is_refusal = [](const std::string& word) {
    return lists_value(built_in_values("refusing_columns"), word);
  };
  if (!options.yes.empty() || !lists_value(built_in_values("bare_yes"), key) ||
      std::ranges::none_of(split(words_of(table.columns[column]), ' '), is_refusal))
    return;
  throw InputError(
      "{}: in a column called \"{}\", {} may mean that the person was turned down. Say which values mean selected with "
      "--yes, and which do not with --no.",
      table.source, table.columns[column], key);
}

}  // namespace

Results read_selections(const Table& table, std::size_t column, const ResultOptions& options) {
  check_lists_differ(options);
  const std::string& name = table.columns[column];
  std::unordered_map<std::string, Result> by_text;
  std::map<Result, std::map<std::string, std::string>> spellings;
  Results read;
  read.results.reserve(table.records.size());
  for (const Table::Record& record : table.records) {
    const Json& cell = record.cells[column];
    const auto [entry, is_new] = by_text.try_emplace(cell_text(cell));
    if (is_new) {
      const std::string key = value_key(cell);
      const auto result = selection_named(key, options);
      if (!result) {
        throw InputError(
            "{}: \"{}\" in the column {} is not understood. List the values that mean selected with --yes, those that "
            "do not with --no, and those that mean no decision with --skip. For scores, use --score.",
            table.place(record), shorten(entry->first, 60), name);
      }
      if (result == Result::selected) check_direction(table, column, key, options);
      entry->second = *result;
      spellings[*result].try_emplace(key, key == "blank" ? key : "\"" + cell_id(cell) + "\"");
    }
    read.results.push_back(entry->second);
  }
  if (spellings.contains(Result::missing) && spellings.size() < 3) {
    throw InputError(
        "{}: the column {} has cells with no decision, and nobody who was {}. If those cells mean that, add {} blank, "
        "or the value that they hold.",
        table.source, name, spellings.contains(Result::selected) ? "turned down" : "selected",
        spellings.contains(Result::selected) ? "--no" : "--yes");
  }
  for (const auto& [result, values] : spellings)
    read.notes.push_back(fmt::format("read as {}: {}", name_of(result), fmt::join(std::views::values(values), ", ")));
  return read;
}

}  // namespace evenhand::decisions
