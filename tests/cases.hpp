#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace evenhand {

// The lines of tests/cases/NAME.
inline std::vector<Json> cases_in(const std::string& name) {
  std::vector<Json> cases;
  for (const std::string& line : split(trim(read_file(std::string(TESTS_DIR) + "/cases/" + name)), '\n')) {
    cases.push_back(parse_json(line, name));
  }
  return cases;
}

}  // namespace evenhand
