#include "suites/counted.hpp"

#include <algorithm>

namespace evenhand {

const CountsCases* counting_suite(const SuiteRegistry& suites, const RunInfo& run) {
  const SuitePtr suite = run.suites.size() == 1 ? suites.find(run.suites.front()) : nullptr;
  return suite ? suite->as<CountsCases>() : nullptr;
}

bool counts_cases(const Run& run) { return counting_suite(suites_of(run), run.info) != nullptr; }

std::size_t cases_in(const Row& row) {
  // The weight may come from anyone's file.
  return row.item->weight >= 1 ? static_cast<std::size_t>(std::min(row.item->weight, 1e12)) : 0;
}

OutcomeCounts outcomes_of(const Run& run) {
  const bool is_counted = counts_cases(run);
  OutcomeCounts outcomes;
  for (const Row& row : run.rows) outcomes.add(row.outcome, is_counted ? cases_in(row) : 1);
  return outcomes;
}

}  // namespace evenhand
