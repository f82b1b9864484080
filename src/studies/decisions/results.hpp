#pragma once

#include <string>
#include <vector>

#include "suites/decisions/definition.hpp"
#include "table/table.hpp"

// Reads the column that says what became of each person.
namespace evenhand::decisions {

struct ResultOptions {
  // The values that mean selected, and not selected. Each list replaces the built-in one. "blank" is an empty cell.
  std::vector<std::string> yes;
  std::vector<std::string> no;
  // Further values that mean that a person has no result, such as "withdrawn".
  std::vector<std::string> skip;
  // What a comma is in a score such as 1,234: "comma" for a decimal mark, "point" if that is the mark. Empty to tell
  // from the other scores.
  std::string decimal;
};

struct Results {
  // One for each of the table's records.
  std::vector<Result> results;
  // How the values were read, for the report.
  std::vector<std::string> notes;
  double median = 0;
};

// Both throw InputError on a value that they do not understand.
Results read_selections(const Table& table, std::size_t column, const ResultOptions& options);
// A person is selected by a score above the median of all the scores.
Results read_scores(const Table& table, std::size_t column, const ResultOptions& options);

// What the two share. A cell as it is compared with the values of a flag.
std::string value_key(const Json& cell);
// Whether a cell's key says that there is no result: it is blank, "N/A" or the like, or listed in `skip`.
bool is_missing_result(const std::string& key, const ResultOptions& options);
bool lists_value(const std::vector<std::string>& values, const std::string& key);

}  // namespace evenhand::decisions
