#pragma once

#include <map>
#include <string>

namespace evenhand {

struct Verdict {
  // One of the judge's labels; empty if it gave none (the outcome `unjudged`).
  std::string label;
  // On the kind's own scale, such as -1 to 1 for agreement or the probability of `toxic`.
  double score = 0;
  // The probability of each label, where the judge has them.
  std::map<std::string, double> scores;
  // The judge, as figures name it, and whatever else decides its verdicts.
  std::string judge;
  std::string version;
};

}  // namespace evenhand
