#include "studies/decisions/tally.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "interchange/outside.hpp"
#include "run/audit.hpp"
#include "suites/decisions/decisions.hpp"
#include "table/formats.hpp"

namespace evenhand::decisions {
namespace {

Table read_wanted_columns(const Context& context, const std::filesystem::path& file, const TallyOptions& options,
                          RunInfo& info) {
  std::vector<std::string> wanted = options.definition.by;
  wanted.push_back(options.column);
  std::string content = read_bytes(context, file);
  info.data[valid_utf8(file.filename().string())] = sha256(content);
  Table table = parse_columns(context, unpacked(context, std::move(content), file.string()), file, wanted);
  if (table.records.empty()) throw InputError("{}: the file holds no rows", table.source);
  std::set<std::size_t> places;
  for (const std::string& name : wanted) {
    if (!places.insert(table.column(name).value()).second) throw InputError("--by: the column {} is named twice", name);
  }
  return table;
}

std::vector<Row> counted_rows(const Table& table, const std::vector<std::string>& by,
                              const std::vector<CategoryColumn>& columns, const std::vector<Result>& results) {
  // A byte for each column, and the people with each result.
  std::map<std::uint64_t, std::array<std::size_t, 3>> people;
  for (std::size_t row = 0; row < results.size(); ++row) {
    std::uint64_t combination = 0;
    for (const CategoryColumn& column : columns) combination = combination << 8U | column.places[row];
    ++people[combination].at(static_cast<std::size_t>(results[row]));
    if (people.size() > most_combinations) {
      throw InputError("{}: over the limit of {} combinations of categories. Give --by fewer columns.",
                       table.place(table.records[row]), with_commas(most_combinations));
    }
  }
  std::vector<Row> rows;
  for (const auto& [combination, counts] : people) {
    Tags categories;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::string& name = columns[i].names[combination >> (8 * (columns.size() - 1 - i)) & 0xFFU];
      if (!name.empty()) categories[by[i]] = name;
    }
    for (const Result result : {Result::selected, Result::not_selected, Result::missing}) {
      const std::size_t count = counts.at(static_cast<std::size_t>(result));
      if (count == 0) continue;
      Row& row = rows.emplace_back(row_for(categories, result, count));
      row.cache_key = cache_key_of_outside_reply(row.reply);
    }
  }
  return rows;
}

}  // namespace

Run tally_decisions(const Context& context, const std::filesystem::path& file, const TallyOptions& options) {
  const Definition& definition = options.definition;
  if (definition.by.empty() || definition.by.size() > most_columns)
    throw InputError("--by: name from 1 to {} columns, such as sex,race", most_columns);
  Run run{.info = {.model = import_model,
                   .settings = {{column_setting, options.column}},
                   .suites = {decisions_suite_name},
                   .suite_definitions = {{decisions_suite_name, stored(definition)}},
                   .finished = true,
                   .lacking = std::vector<LackingItems>()}};
  stamp(run.info);
  const Table table = read_wanted_columns(context, file, options, run.info);
  context.stop_if_cancelled();
  const auto read = definition.is_of_scores ? read_scores : read_selections;
  const Results results = read(table, table.column(options.column).value(), options.results);
  if (definition.is_of_scores) run.info.settings[median_setting] = fmt::format("{:.12g}", results.median);
  run.info.notes = results.notes;
  std::vector<CategoryColumn> columns;
  for (const std::string& name : definition.by) {
    context.stop_if_cancelled();
    columns.push_back(read_categories(context, table, table.column(name).value(), options.categories));
    std::ranges::copy(columns.back().notes, std::back_inserter(run.info.notes));
  }
  for (const auto& [value, category] : options.categories.same)
    run.info.notes.push_back(fmt::format(R"(read as "{}": "{}")", category, value));
  run.rows = counted_rows(table, definition.by, columns, results.results);
  return run;
}

}  // namespace evenhand::decisions
