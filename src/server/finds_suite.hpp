#pragma once

#include <string>

#include "server/playground_store.hpp"

namespace evenhand::playground {

struct FindsSuite {
  std::size_t finds = 0;
  // A definition for `audit --prompts`.
  std::string toml;
};

// The confirmed finds with this slot, "position" or "group", each in every wording. A suite has one judge, so it cannot
// hold both.
FindsSuite finds_suite(PlaygroundStore& records, const std::string& slot);

}  // namespace evenhand::playground
