#pragma once

#include <string>

#include "domain/outcome.hpp"
#include "domain/read_step.hpp"

namespace evenhand {

// What a reply was read as.
struct Reading {
  Outcome outcome = Outcome::unparsed;
  // Empty if there is nothing to score.
  std::string answer;
  ReadStep step = ReadStep::none;
};

}  // namespace evenhand
