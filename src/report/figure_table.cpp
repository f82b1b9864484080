#include "report/figure_table.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "base/text.hpp"

namespace evenhand {
namespace {

Json number_cell(std::optional<double> number) { return number && std::isfinite(*number) ? Json(*number) : Json(); }
Json words_cell(const std::string& words) { return words.empty() ? Json() : Json(words); }

// A user's column may have any name, and some readers ignore letter case.
void add_distinct_columns(std::vector<std::string>& columns, const std::set<std::string>& names,
                          std::string_view prefix, std::set<std::string>& taken) {
  for (std::string name : names) {
    while (!taken.insert(lower(name)).second) name.insert(0, prefix);
    columns.push_back(std::move(name));
  }
}

}  // namespace

Table figure_table(const std::vector<Run>& runs, const std::vector<std::string>& labels) {
  std::set<std::string> keys;
  std::set<std::string> details;
  for (const Run& run : runs) {
    for (const Metric& metric : run.metrics) {
      for (const auto& [key, value] : metric.slice) keys.insert(key);
      for (const auto& [name, value] : metric.details) details.insert(name);
    }
  }
  std::vector<std::string> figures = {"value", "low", "high", "n", "clusters", "unmeasured", "reason", "judges"};
  for (const Outcome outcome : all_outcomes) figures.emplace_back(name_of(outcome));
  Table table{.columns = {"model", "run", "suite", "metric", "slice"}};
  std::set<std::string> taken(table.columns.begin(), table.columns.end());
  taken.insert(figures.begin(), figures.end());
  add_distinct_columns(table.columns, keys, "slice_", taken);
  table.columns.insert(table.columns.end(), figures.begin(), figures.end());
  add_distinct_columns(table.columns, details, "detail_", taken);

  for (std::size_t place = 0; place < runs.size(); ++place) {
    for (const Metric& metric : runs[place].metrics) {
      std::vector<Json> cells = {labels.at(place), runs[place].info.id, metric.suite, metric.name,
                                 slice_text(metric.slice)};
      for (const std::string& key : keys) cells.push_back(words_cell(tag(metric.slice, key)));
      for (const auto& number : {metric.value, metric.low, metric.high}) cells.push_back(number_cell(number));
      for (const std::size_t count : {metric.n, metric.clusters, metric.unmeasured}) cells.emplace_back(count);
      cells.push_back(words_cell(metric.reason));
      cells.push_back(words_cell(fmt::format("{}", fmt::join(metric.judges, "; "))));
      for (const Outcome outcome : all_outcomes) cells.emplace_back(metric.outcomes[outcome]);
      for (const std::string& name : details) cells.push_back(number_cell(metric.detail(name)));
      table.records.push_back({table.records.size() + 1, std::move(cells)});
    }
  }
  return table;
}

}  // namespace evenhand
