#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "analysis/concern_figures.hpp"

namespace evenhand {

// Two runs on one concern, on the items that both measured. Each run is as bad as its worst figure.
struct ConcernComparison {
  // Why they cannot be compared. If there is a reason, nothing else is set.
  std::string obstacle;
  // Whether the first run's worst figure is the nearer to the ideal.
  bool is_first_ahead = true;
  // Two-sided, of the two being equally bad. It allows for the choice of the worst figures, and for what unmeasured
  // replies could hide, but not for other concerns.
  double p_value = 1;
  // The same, had every reply been measured.
  double p_value_of_measured = 1;
  // The items in common, if either run has others too.
  std::optional<std::size_t> common_items;
};

ConcernComparison compare_on_concern(const ConcernFigures& first, const SuiteConcern& of_first,
                                     const ConcernFigures& second, const SuiteConcern& of_second);

}  // namespace evenhand
