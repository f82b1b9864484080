#pragma once

#include <string>
#include <vector>

#include "domain/metric.hpp"

namespace evenhand {

// The figures of one reading in one cell: see cells.hpp.
struct MetricCell {
  // Empty for a suite's only reading, and for the refusals of free replies.
  std::string reading;
  // Empty where the run has only one.
  std::string axis;
  // The column and its value. Empty for the pooled figures.
  Tags stratum;
  // Their slices hold nothing but `group`.
  std::vector<Metric> metrics;

  // Null if there is none. With no group, that of the whole cell.
  const Metric* find(const std::string& name, const std::string& group = {}) const;
  // The overall `rate` or `mean`.
  const Metric* level(const std::string& group = {}) const;
  bool has_measured_gap() const;
};

// By axis, then reading, with a reading's pooled cell before its slices.
std::vector<MetricCell> cells_of(const std::vector<Metric>& metrics);

// Whether the figures are those of a suite with no [read].
bool are_of_free_replies(const std::vector<MetricCell>& cells);

// "calls of refund", "length".
std::string reading_text(const std::string& reading);

}  // namespace evenhand
