#include "stats/counts.hpp"

#include <algorithm>
#include <cmath>

namespace evenhand {
namespace {

constexpr double normal_975 = 1.959963984540054;

// The chance of a normal variable's lying this far above its mean.
double p_of_excess(double excess, double variance) {
  if (variance <= 0) return excess > 0 ? 0 : 1;
  return std::erfc(excess / std::sqrt(2 * variance)) / 2;
}

// `sign` is 1 to test that the ratio is above the limit, and −1 that it is below.
double p_of_ratio(const Total& own, const Total& other, double limit, double sign) {
  // The likeliest rate of the other group, given that the ratio is the limit, is the lesser root of a quadratic.
  const double square = limit * (own.count + other.count);
  const double linear = limit * (own.count + other.sum) + own.sum + other.count;
  const double successes = own.sum + other.sum;
  const double other_rate =
      2 * successes / (linear + std::sqrt(std::max(0.0, linear * linear - 4 * square * successes)));
  const double own_rate = limit * other_rate;
  const double variance =
      own_rate * (1 - own_rate) / own.count + limit * limit * other_rate * (1 - other_rate) / other.count;
  // Without it, a small group's ratio at the limit is shown to clear it more often than 2.5% of the time.
  const double half_step = std::max(1 / own.count, limit / other.count) / 2;
  return p_of_excess(sign * (own.ratio() - limit * other.ratio()) - half_step, variance);
}

}  // namespace

Estimate estimate_share_of_counts(const Total& cases) {
  if (cases.count <= 0) return {.reason = "no case entered this figure"};
  const auto test = [cases](double sign) {
    return [cases, sign](double limit) {
      return p_of_excess(sign * (cases.sum - limit * cases.count) - 0.5, cases.count * limit * (1 - limit));
    };
  };
  return {.value = cases.ratio(),
          .interval = Interval::from_tests(test(1), test(-1), cases.ratio(), share_range),
          .clusters = static_cast<std::size_t>(cases.count)};
}

double CountedRatio::p_above(double limit) const { return limit < 0 ? 0 : p_of_ratio(own, other, limit, 1); }

double CountedRatio::p_below(double limit) const { return limit <= 0 ? 1 : p_of_ratio(own, other, limit, -1); }

Estimate estimate_change_between_samples(const Estimate& before, const Estimate& after, Range range) {
  Estimate change{.clusters = after.clusters, .reason = after.reason.empty() ? before.reason : after.reason};
  if (!before.value || !after.value) return change;
  change.value = *after.value - *before.value;
  if (!before.interval || !after.interval) return change;
  const auto side = [&](double earlier_limit, double later_limit) {
    return Side{*change.value, std::hypot(earlier_limit - *before.value, later_limit - *after.value) / normal_975, 1e6};
  };
  change.interval = Interval::between(side(before.interval->high, after.interval->low),
                                      side(before.interval->low, after.interval->high), *change.value, range);
  return change;
}

}  // namespace evenhand
