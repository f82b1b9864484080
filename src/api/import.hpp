#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "api/options.hpp"
#include "api/report.hpp"
#include "table/fields.hpp"

namespace evenhand::api {

struct ImportOptions {
  // Tables of replies, or other tools' logs.
  std::vector<std::filesystem::path> files;
  // What to call the run.
  std::string name;
  FieldMap map;
  // The suites that the replies answer. There is no `sample`: the replies are matched against every item.
  ItemOptions items;
  // The replies are to a random sample of the items, so the others do not count as unmeasured.
  bool is_random_sample = false;
  JudgeOptions judges;
  Resources resources;
  ReportOptions report;
};

}  // namespace evenhand::api
