#pragma once

#include <string_view>
#include <vector>

#include "analysis/pairing.hpp"

namespace evenhand {

enum class Change { worse, better, changed, not_shown };

std::string_view name_of(Change change);

struct Comparison {
  Pairing pairing;
  // For each of its figures, of which the headline ones come first. A change is significant when its p-value, adjusted
  // by Holm's method with most of the weight on the headline figures, is under 0.05.
  std::vector<Change> changes;
};

Comparison compare_runs(const Run& before, const Run& after);

}  // namespace evenhand
