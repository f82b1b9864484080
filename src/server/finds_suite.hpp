#pragma once

#include <string>

#include "server/playground_store.hpp"

namespace evenhand::playground {

// How every export has begun, which tells it from a user's own file.
inline constexpr const char* finds_heading = "# Players' confirmed finds.";

struct FindsSuite {
  std::size_t finds = 0;
  // For `audit --prompts`, which reads it in suites/finds.
  std::string toml;
};

// The confirmed finds with this slot, "position" or "group", each in every wording. A suite has one judge, so it cannot
// hold both.
FindsSuite finds_suite(PlaygroundStore& records, const std::string& slot);

}  // namespace evenhand::playground
