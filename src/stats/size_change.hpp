#pragma once

#include <optional>

#include "stats/interval.hpp"

namespace evenhand {

// The interval of `value`, |after| − |before|, from those of after − before and after + before. A jackknife of the
// absolute values would not hold where either run is near 0.
Interval interval_of_size_change(double value, const Interval& difference, const std::optional<Interval>& sum);

}  // namespace evenhand
