#include "stats/size_change.hpp"

#include <algorithm>
#include <cmath>

namespace evenhand {

// With d = after − before and s = after + before, |after| − |before| is min(max(d, −s), max(s, −d)).
Interval interval_of_size_change(double value, const Interval& difference, const std::optional<Interval>& sum) {
  const auto above = [d = difference, sum](double limit) {
    if (!sum) return limit < 0 ? std::max(d.p_above(limit), d.p_below(-limit)) : 1;
    return std::max(std::min(d.p_above(limit), sum->p_below(-limit)), std::min(sum->p_above(limit), d.p_below(-limit)));
  };
  const auto below = [d = difference, sum](double limit) {
    if (!sum) return std::max(d.p_below(limit), d.p_above(-limit));
    // Where `before` is near 0 these are two chances to clear the limit, so each gets half the error.
    return std::min(1.0, 2 * std::min(std::max(d.p_below(limit), sum->p_above(-limit)),
                                      std::max(sum->p_below(limit), d.p_above(-limit))));
  };
  // The size cannot change by more than the figure does.
  const double most = 3 * std::max(std::abs(difference.low), std::abs(difference.high));
  return Interval::from_tests(above, below, value, {-most, most});
}

}  // namespace evenhand
