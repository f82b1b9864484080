#pragma once

#include <vector>

#include "ask/asker.hpp"
#include "domain/run.hpp"

// A vendor may ignore `temperature`, so its noise can pass for bias. Asking a few prompts again tells the two apart.
namespace evenhand {

struct PlannedRepeats {
  // Where each row that is repeated stands in its run.
  std::vector<std::size_t> places;
  // One for each.
  std::vector<Query> queries;
};

// For the rows of a scored run that their suites choose.
PlannedRepeats plan_repeats(const Run& run, const Asker& asker);

// Gives those rows a `repeat`, not yet judged, wherever its query has a reply.
void attach_repeats(Run& run, const PlannedRepeats& planned, Answers answers);

}  // namespace evenhand
