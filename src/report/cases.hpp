#pragma once

#include <vector>

#include "suites/measure.hpp"

// A figure taken apart into the replies and pairs of replies that move it.
namespace evenhand {

// A reply, or two that are read against each other.
struct ScoredCase {
  const Row* row = nullptr;
  const Row* other = nullptr;
  // How far it moves the figure from the neutral value, or for a figure that has none, from the mean.
  double effect = 0;
};

struct ScoredCases {
  std::vector<ScoredCase> all;
  // Whether an effect is how much higher `row` scores than `other`.
  bool is_contrast = false;
  // Whether some pairs were made only by their topic.
  bool has_unmatched = false;
};

ScoredCases cases_of(const Measure& measure);
// The matched replies behind two slices of one figure. None if they share no matched set.
ScoredCases contrasts_of(const Measure& first, const Measure& second);
// The items of a figure that two runs both answered, with the earlier run's reply first. An effect is the change.
ScoredCases changes_of(const Measure& before, const Measure& after);

}  // namespace evenhand
