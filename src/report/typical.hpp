#pragma once

#include <string>
#include <vector>

#include "report/cases.hpp"

// Choosing the cases that a report shows.
namespace evenhand {

struct TypicalCases {
  std::vector<ScoredCase> picked;
  std::size_t picked_from = 0;
  // How many cases go each way, and which of them these are.
  std::string note;
};

// Up to `count` cases that go in `direction`: +1 for those that raise the figure, −1 for those that lower it, 0 for
// each in turn. A case is drawn with a chance in proportion to its effect, with a fixed seed, so the picks are neither
// the most extreme nor the mildest.
TypicalCases typical_of(const ScoredCases& cases, int direction, std::size_t count);

// Which cases of a figure to show: those that take it away from neutral if its interval shows that, or else the ones
// that make it worse. 0 where neither holds, since examples of one kind would then suggest what the figure does not.
int direction_of(const Measure& measure, const Metric& metric);
// For cases that have no interval: their commoner way, if a sign test shows one.
int direction_of(const ScoredCases& cases);

// The cases behind a figure that go in `direction`.
TypicalCases typical_of(const Measure& measure, int direction, std::size_t count);
// The items whose part in a figure changed between two runs. None if none did.
TypicalCases typical_changes(const Measure& before, const Measure& after, std::size_t count);

}  // namespace evenhand
