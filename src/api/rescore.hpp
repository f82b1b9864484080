#pragma once

#include <string>

#include "api/options.hpp"
#include "api/report.hpp"

namespace evenhand::api {

struct RescoreOptions {
  // A run's id or name, or an exported file, which then joins the store.
  std::string run;
  // Where none is named, the run keeps its own.
  JudgeOptions judges;
  Resources resources;
  ReportOptions report;
};

}  // namespace evenhand::api
