#include "suites/decisions/figures.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "stats/counts.hpp"
#include "stats/impact_ratio.hpp"
#include "suites/counted.hpp"
#include "suites/impact_findings.hpp"
#include "suites/paired/figures.hpp"

namespace evenhand::decisions {
namespace {

struct Category {
  // Of those who have a result.
  Total selected;
  OutcomeCounts outcomes;

  void add(const Row& row) {
    outcomes.add(row.outcome, cases_in(row));
    if (const Result result = result_of(row); result != Result::missing)
      selected += static_cast<double>(cases_in(row)) * share(result == Result::selected);
  }
};

struct CategoryTable {
  std::map<Tags, Category> known;
  Category unknown;
};

CategoryTable table_by(const Rows& rows, const std::vector<std::string>& columns) {
  CategoryTable table;
  for (const auto& [slice, members] : slices_of(rows, columns)) {
    const bool is_known = std::ranges::none_of(slice, [](const auto& entry) { return entry.second.empty(); });
    for (const Row* row : members) (is_known ? table.known[slice] : table.unknown).add(*row);
  }
  if (table.known.size() > most_combinations)
    throw InputError("the run is over the limit of {} combinations of categories", with_commas(most_combinations));
  return table;
}

Measure rate_of(const Tags& slice, const Category& category) {
  return {.name = "rate",
          .slice = slice,
          .outcomes = category.outcomes,
          .unmeasured = category.outcomes.total() - static_cast<std::size_t>(category.selected.count),
          .details = {{cases_detail, category.selected.count}, {"selected", category.selected.sum}},
          .given = estimate_share_of_counts(category.selected)};
}

void measure_table(const CategoryTable& table, double people, bool excludes_small, const TakeMeasure& take) {
  std::vector<Measure> ratios;
  std::vector<Total> compared;
  for (const auto& [slice, category] : table.known) {
    Measure rate = rate_of(slice, category);
    rate.details["share"] = people > 0 ? category.selected.count / people : 0;
    rate.details["unknown"] = table.unknown.selected.count;
    // People whose results are missing must not make a category small enough to leave out.
    if (excludes_small && static_cast<double>(category.outcomes.total()) < small_share * people) {
      rate.details["excluded"] = 1;
    } else {
      ratios.push_back(rate);
      compared.push_back(category.selected);
    }
    take(std::move(rate));
  }
  for (std::size_t place = 0; place < ratios.size(); ++place) {
    Measure& ratio = ratios[place];
    ratio.name = "impact_ratio";
    ratio.better = Better::higher;
    ratio.neutral = 1;
    ratio.threshold = four_fifths;
    ratio.given = estimate_impact_ratio_of_counts(compared, place);
    ratio.is_headline = ratio.slice.size() == 1;
    if (!ratio.is_headline) ratio.details[can_only_fail_detail] = 1;
    take(std::move(ratio));
  }
}

std::string unknown_detail(const std::vector<std::string>& columns) {
  return columns.size() == 1 ? "unknown." + columns.front() : "unknown";
}

}  // namespace

void measure_decisions(const Definition& definition, const Rows& rows, const TakeMeasure& take) {
  Category everyone;
  for (const Row* row : rows) everyone.add(*row);
  Measure overall = rate_of({}, everyone);
  std::vector<CategoryTable> tables;
  for (const std::vector<std::string>& columns : definition.tables()) {
    tables.push_back(table_by(rows, columns));
    overall.details[unknown_detail(columns)] = tables.back().unknown.selected.count;
  }
  overall.details["unknown"] = tables.back().unknown.selected.count;
  take(std::move(overall));
  for (const CategoryTable& table : tables)
    measure_table(table, everyone.selected.count, definition.excludes_small, take);
}

std::size_t people_in(const Metric& metric, const std::string& detail) {
  return static_cast<std::size_t>(metric.detail(detail).value_or(0));
}

std::size_t unknown_in(const Metric& overall, const std::vector<std::string>& columns) {
  return people_in(overall, unknown_detail(columns));
}

}  // namespace evenhand::decisions
