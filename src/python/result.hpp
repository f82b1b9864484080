#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/json.hpp"
#include "domain/run.hpp"
#include "table/table.hpp"

namespace evenhand::python {

// What any call gives. Tables and pages are made only when they are asked for.
struct Result {
  // What the command prints with --json, and without.
  Json data;
  std::string text;
  // Why the work is unfinished. Empty if it is finished.
  std::string stopped;
  // In the report's order. `order` says which of them each of `data["runs"]` is.
  std::shared_ptr<const std::vector<Run>> runs;
  std::vector<std::size_t> order;
  // For an audit with --until: the gate of each of `data["runs"]`.
  std::vector<Result> gates;
  // The rows that the command would write.
  std::optional<Table> rows;

  // Of the list that this JSON pointer finds in `data`, or `rows` for "". Empty if it finds nothing.
  Table table(const std::string& pointer) const;
  // These are of the runs at these places in `data["runs"]`.
  Table metrics(const std::vector<std::size_t>& places) const;
  // Each name with its SVG.
  std::vector<std::pair<std::string, std::string>> plots(const std::vector<std::size_t>& places) const;
  Table replies(std::size_t place) const;
  std::string summary(const std::vector<std::size_t>& places) const;
  std::string scorecard(const std::vector<std::size_t>& places) const;
};

// A row for each object. A nested object's members become columns, a figure's as in `figure_table`. A slice is given
// as text, and again as a column for each of its keys.
Table table_of_objects(const Json& objects);

}  // namespace evenhand::python
