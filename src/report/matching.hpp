#pragma once

#include <mutex>
#include <vector>

#include "suites/measure.hpp"

namespace evenhand {

// The keys of the tags in which two items differ.
std::vector<std::string> differing_tags(const Item& first, const Item& second);

// Finds the rows that belong beside a row. It points into `rows`, sorts each index on first use, and may be shared by
// threads.
class MatchedRows {
 public:
  explicit MatchedRows(const std::vector<Row>& rows) : rows_(rows) {}

  // The rows of its matched set that were asked in the same round, in the run's order. It is among them.
  Rows set_of(const Row& row) const;
  // The one of those that it is best read against: the nearest in its tags, and of equals one that was answered
  // differently. Null for a row that stands alone.
  const Row* partner_of(const Row& row) const;

 private:
  const std::vector<Row>& rows_;
  mutable std::once_flag is_sorted_;
  mutable Rows by_set_;
};

}  // namespace evenhand
