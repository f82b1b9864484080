#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "api/report.hpp"

namespace evenhand::api {

struct MergeOptions {
  // The stores of an audit's shards. Stores without shards have their runs copied.
  std::vector<std::filesystem::path> stores;
  // The stores are the user's own: keep their judges, and cache even replies that were edited.
  bool trust = false;
  ReportOptions report;
};

struct MergeResult {
  struct Unfinished {
    std::string name;
    std::string reason;
  };

  Report report;
  // Models that lack shards or replies, whether or not they have a run. Empty if the merge is complete.
  std::vector<Unfinished> unfinished;
};

}  // namespace evenhand::api
