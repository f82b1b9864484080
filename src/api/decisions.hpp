#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "api/report.hpp"
#include "studies/decisions/category_column.hpp"
#include "studies/decisions/results.hpp"

namespace evenhand::api {

struct DecisionsOptions {
  // A table with a row for each person.
  std::filesystem::path file;
  // The column that says who was selected, or the column of scores, where higher is better. Exactly one is set.
  std::optional<std::string> selected;
  std::optional<std::string> score;
  // The columns of categories, such as sex and race.
  std::vector<std::string> by;
  // Leave categories under 2% of the people out of the impact ratios.
  bool exclude_small = false;
  decisions::ResultOptions results;
  decisions::CategoryOptions categories;

  // What to call the run. Unset: the file's name without its ending.
  std::optional<std::string> name;
  // What the report is to state. It leaves a line to fill in for each that is empty.
  std::string source;
  std::string distribution_date;
  std::string justification;
  ReportOptions report;
};

}  // namespace evenhand::api
