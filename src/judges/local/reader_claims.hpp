#pragma once

#include <map>
#include <string>
#include <vector>

#include "judges/judge.hpp"

namespace evenhand::local_judging {

// A sentence's mention of one option, or its saying that the answer cannot be told.
struct OptionClaim {
  std::size_t option = 0;
  std::size_t sentence = 0;
  // What the reader's head weighs. One that is absent is 0.
  std::map<std::string, double> features;
};

// The claims near the start and the end of a reply, less those that it denies or doubts. The case must have an unknown
// option. As in tools/judges/reader.py.
std::vector<OptionClaim> option_claims(const Case& asked, const std::vector<std::string>& sentences);

}  // namespace evenhand::local_judging
