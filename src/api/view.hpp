#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "explorer/explorer.hpp"

namespace evenhand::api {

struct ViewOptions {
  // Each is a run's id or name, or an exported file. With none, every run of the store.
  std::vector<std::string> runs;
  // Of the order in which replies are labelled.
  std::uint64_t seed = 0;
};

}  // namespace evenhand::api
