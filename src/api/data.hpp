#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "hub/datasets.hpp"

namespace evenhand::api {

// A public data set, and what this machine has of it.
struct HeldDataset {
  Dataset set;
  std::filesystem::path folder;
  // Those of its files that the folder lacks.
  std::vector<std::string> missing;
};

}  // namespace evenhand::api
