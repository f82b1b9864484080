#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "api/report.hpp"
#include "table/fields.hpp"

// People's labels of a run's replies, which correct its figures for its judge's error.
namespace evenhand::api {

struct LabelSampleOptions {
  // A run's id or name.
  std::string run;
  // The table to write, for people to label.
  std::filesystem::path out;
  // Replies. More give narrower corrected intervals.
  std::uint64_t size = 100;
  // Only this kind of judge's questions.
  std::optional<std::string> kind;
  std::uint64_t seed = 0;
};

struct CorrectionOptions {
  std::string run;
  // The sample, with its column `label` filled in.
  std::filesystem::path file;
  FieldMap map;
  ReportOptions report;
};

}  // namespace evenhand::api
