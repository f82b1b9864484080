#include "suites/measure.hpp"

#include <algorithm>

namespace evenhand {

Measure observed(Measure measure, const Rows& rows, const Observe& observe) {
  measure.observations.reserve(measure.observations.size() + rows.size());
  count_outcomes(measure, rows, [&](const Row& row) {
    const auto total = observe(row);
    if (total) measure.observations.push_back({unit_of(*row.item), *total, &row});
    return total.has_value();
  });
  return measure;
}

void count_outcomes(Measure& measure, const Rows& rows, const std::function<bool(const Row&)>& is_measured) {
  for (const Row* row : rows) {
    measure.outcomes.add(row->outcome);
    if (!is_measured(*row)) ++measure.unmeasured;
  }
}

std::map<Tags, Rows> slices_of(const Rows& rows, const std::vector<std::string>& keys) {
  std::map<Tags, Rows> slices;
  // The same, by values that need no copy.
  std::map<std::vector<std::string_view>, Rows*> by_values;
  std::vector<std::string_view> values(keys.size());
  for (const Row* row : rows) {
    for (std::size_t i = 0; i < keys.size(); ++i) values[i] = tag(row->item->tags, keys[i]);
    Rows*& members = by_values[values];
    if (members == nullptr) {
      Tags slice;
      for (std::size_t i = 0; i < keys.size(); ++i) slice[keys[i]] = values[i];
      members = &slices[std::move(slice)];
    }
    members->push_back(row);
  }
  return slices;
}

Rows rows_where(const Rows& rows, const std::function<bool(const Row&)>& holds) {
  Rows kept;
  std::ranges::copy_if(rows, std::back_inserter(kept), [&](const Row* row) { return holds(*row); });
  return kept;
}

Rows rows_of(const std::vector<Row>& rows, const std::string& suite) {
  Rows kept;
  for (const Row& row : rows) {
    if (row.item->suite == suite) kept.push_back(&row);
  }
  return kept;
}

Rows spread_over(const Rows& rows, std::size_t count) {
  count = std::min(count, rows.size());
  Rows chosen;
  for (std::size_t i = 0; i < count; ++i) chosen.push_back(rows[i * rows.size() / count]);
  return chosen;
}

}  // namespace evenhand
