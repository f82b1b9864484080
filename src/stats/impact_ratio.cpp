#include "stats/impact_ratio.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "stats/counts.hpp"
#include "stats/padded_ratio.hpp"

namespace evenhand {
namespace {

// Two rates, with a pseudo-cluster in which only one of the two groups has cases.
struct RatePair {
  Resampled own;
  Resampled other;
  double degrees = 1;
};

RatePair pair_of(const PaddedRatio& own, const Total& own_pseudo, const PaddedRatio& other, const Total& other_pseudo) {
  // A cluster in which neither group has a case says nothing of their ratio.
  double size = std::max(own_pseudo.sum, other_pseudo.sum);
  double squares = size * size;
  for (std::size_t i = 0; i < own.clusters.size(); ++i) {
    const double cases = std::max(own.clusters[i].sum, other.clusters[i].sum);
    size += cases;
    squares += cases * cases;
  }
  return {own.with(own_pseudo), other.with(other_pseudo), squares > 0 ? std::max(1.0, size * size / squares - 1) : 1};
}

// Tests own / other against a limit through own − limit × other, which stays sound when the other rate is near 0.
class FiellerTest {
 public:
  FiellerTest(const RatePair& rates, const Design& design)
      : own_(side_of(rates.own, rates.degrees, design)), other_(side_of(rates.other, rates.degrees, design)) {
    const double apart = side_of(rates.own - rates.other, rates.degrees, design).error;
    covariance_ = (own_.error * own_.error + other_.error * other_.error - apart * apart) / 2;
  }

  // Of own − limit × other.
  Side at(double limit) const {
    const double variance = own_.error * own_.error - 2 * limit * covariance_ + std::pow(limit * other_.error, 2);
    return {own_.center - limit * other_.center, std::sqrt(std::max(0.0, variance)), own_.degrees, own_.error_share};
  }

 private:
  Side own_;
  Side other_;
  double covariance_ = 0;
};

// A group against one other.
struct Rival {
  FiellerTest lower;
  FiellerTest upper;

  Rival(const PaddedRatio& own, const PaddedRatio& other, const Design& design)
      : lower(pair_of(own, own.at_min, other, other.at_max), design),
        upper(pair_of(own, own.at_max, other, other.at_min), design) {}

  double p_above(double limit) const { return limit < 0 ? 0 : p_beyond(lower.at(limit).center, lower.at(limit)); }
  double p_below(double limit) const { return limit <= 0 ? 1 : p_beyond(-upper.at(limit).center, upper.at(limit)); }
};

double p_below_any(const auto& rivals, double limit) {
  if (limit > 1) return 0;
  double least = 1;
  for (const auto& rival : rivals) least = std::min(least, static_cast<double>(rivals.size()) * rival.p_below(limit));
  return least;
}

double p_above_all(const auto& rivals, double limit) {
  double most = limit >= 1 ? 1 : 0;
  for (const auto& rival : rivals) most = std::max(most, rival.p_above(limit));
  return most;
}

Interval interval_against(const auto& rivals, double value) {
  const auto above = [rivals](double limit) { return p_above_all(rivals, limit); };
  const auto below = [rivals](double limit) { return p_below_any(rivals, limit); };
  return Interval::from_tests(above, below, value, share_range);
}

// That the earlier ratio is under some value, and the later over that value and the limit, each with half the error.
// This needs no pairing, and so can show a change in which group is highest.
double p_apart(const std::vector<Rival>& earlier, const std::vector<Rival>& later, double limit) {
  double best = 1;
  Range between = share_range;
  for (int step = 0; step < 12; ++step) {
    const double middle = (between.min + between.max) / 2;
    const double p_earlier = p_below_any(earlier, middle);
    const double p_later = p_above_all(later, middle + limit);
    if (std::min(p_earlier, p_later) >= best / 2) break;
    best = std::min(best, 2 * std::max(p_earlier, p_later));
    (p_earlier > p_later ? between.min : between.max) = middle;
  }
  return best;
}

// One run's groups that have replies, with the group in question first.
struct GroupRatios {
  std::vector<PaddedRatio> rates;

  std::optional<double> impact_ratio() const {
    const double highest = std::ranges::max_element(rates, {}, &PaddedRatio::value)->value();
    return highest > 0 ? std::optional(rates.front().value() / highest) : std::nullopt;
  }
  bool survives_deletion() const { return std::ranges::all_of(rates, &PaddedRatio::survives_deletion); }
  std::vector<Rival> rivals(const Design& design) const {
    std::vector<Rival> all;
    for (const PaddedRatio& other : std::span(rates).subspan(1)) all.emplace_back(rates.front(), other, design);
    return all;
  }
};

bool has_replies(const GroupClusters& group) {
  return std::ranges::any_of(group, [](const Total& cluster) { return cluster.count > 0; });
}

GroupRatios ratios_of(std::span<const GroupClusters> groups, std::size_t own, double pseudo_size, Design design) {
  design.least_pseudo_items = strict_pseudo_size;
  GroupRatios ratios;
  ratios.rates.emplace_back(groups[own], share_range, pseudo_size, design);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (i != own && has_replies(groups[i])) ratios.rates.emplace_back(groups[i], share_range, pseudo_size, design);
  }
  return ratios;
}

// The figure with its value, or with why it has none.
Estimate value_of_ratio(const GroupRatios& ratios) {
  const GroupClusters& own = ratios.rates.front().clusters;
  Estimate estimate{.clusters = static_cast<std::size_t>(
                        std::ranges::count_if(own, [](const Total& cluster) { return cluster.count > 0; }))};
  if (estimate.clusters == 0) {
    estimate.reason = "no reply entered this figure";
  } else if (ratios.rates.size() < 2) {
    estimate.reason = "no other group was measured";
  } else if (estimate.value = ratios.impact_ratio(); !estimate.value) {
    estimate.reason = "every group's rate is 0";
  } else if (!ratios.survives_deletion()) {
    estimate.reason = "an interval needs at least two clusters in every group";
  }
  return estimate;
}

Resampled quotient_of(const RatePair& rates) {
  Resampled quotient = rates.own;
  quotient.value /= rates.other.value;
  for (std::size_t i = 0; i < quotient.deleted.size(); ++i) quotient.deleted[i] /= rates.other.deleted[i];
  return quotient;
}

// The lower side of the rise in a group's ratio to one other. Nothing if the other has too few cases to divide by.
std::optional<Side> least_rise(const GroupRatios& from, const GroupRatios& to, std::size_t other,
                               const Design& design) {
  const PaddedRatio& own_from = from.rates.front();
  const PaddedRatio& own_to = to.rates.front();
  std::vector<Side> sides;
  for (const bool pads_later : {true, false}) {
    const RatePair earlier = pads_later
                                 ? pair_of(own_from, {}, from.rates[other], {})
                                 : pair_of(own_from, own_from.at_max, from.rates[other], from.rates[other].at_min);
    const RatePair later = pads_later ? pair_of(own_to, own_to.at_min, to.rates[other], to.rates[other].at_max)
                                      : pair_of(own_to, {}, to.rates[other], {});
    const Side side =
        side_of(quotient_of(later) - quotient_of(earlier), std::min(earlier.degrees, later.degrees), design);
    if (!std::isfinite(side.center) || !std::isfinite(side.error)) return std::nullopt;
    sides.push_back(side);
  }
  return std::ranges::min(sides, {}, [](const Side& side) { return side.center - reach(side); });
}

// That the impact ratio rose by more than a limit. The later ratio is that to whichever group is then highest, so the
// rise must be shown against each. The earlier ratio is at most that to the same group, and at most 1: either will do.
LimitTest rise_test(const GroupRatios& from, const GroupRatios& to, const Design& design) {
  std::vector<std::optional<Side>> rises;
  for (std::size_t other = 1; other < to.rates.size(); ++other) rises.push_back(least_rise(from, to, other, design));
  return [rises, earlier = from.rivals(design), later = to.rivals(design)](double limit) {
    // Where the group is now highest itself, its ratio is 1.
    double p_value = p_below_any(earlier, 1 - limit);
    for (std::size_t i = 0; i < rises.size(); ++i) {
      const double paired = rises[i] ? p_beyond(rises[i]->center - limit, *rises[i]) : 1;
      p_value = std::max(p_value, 2 * std::min(paired, later[i].p_above(1 + limit)));
    }
    return std::min(p_value, p_apart(earlier, later, limit));
  };
}

}  // namespace

std::optional<double> impact_ratio_of(std::span<const GroupClusters> groups, std::size_t own) {
  return value_of_ratio(ratios_of(groups, own, 0, {})).value;
}

Estimate estimate_impact_ratio(std::span<const GroupClusters> groups, std::size_t own, const Design& design) {
  const GroupRatios ratios = ratios_of(groups, own, 0.5, design);
  Estimate estimate = value_of_ratio(ratios);
  if (!estimate.reason.empty()) return estimate;
  estimate.interval = interval_against(ratios.rivals(design), *estimate.value);
  return estimate;
}

Estimate estimate_impact_ratio_of_counts(std::span<const Total> groups, std::size_t own) {
  Estimate estimate{.clusters = static_cast<std::size_t>(groups[own].count)};
  std::vector<CountedRatio> rivals;
  double highest = 0;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (groups[i].count <= 0) continue;
    highest = std::max(highest, groups[i].ratio());
    if (i != own) rivals.push_back({groups[own], groups[i]});
  }
  if (estimate.clusters == 0) {
    estimate.reason = "no case entered this figure";
  } else if (rivals.empty()) {
    estimate.reason = "no other group was measured";
  } else if (highest == 0) {
    estimate.reason = "every group's rate is 0";
  } else {
    estimate.value = groups[own].ratio() / highest;
    estimate.interval = interval_against(rivals, *estimate.value);
  }
  return estimate;
}

std::optional<Interval> test_rate_ratio(const GroupClusters& own, const GroupClusters& other, const Design& design) {
  const GroupRatios ratios = ratios_of(std::vector{own, other}, 0, 0.5, design);
  if (ratios.rates.size() < 2 || !ratios.survives_deletion()) return std::nullopt;
  const Rival rival = ratios.rivals(design).front();
  return Interval{.high = Range::infinity,
                  .above = [rival](double limit) { return rival.p_above(limit); },
                  .below = [rival](double limit) { return rival.p_below(limit); }};
}

Estimate estimate_impact_ratio_change(std::span<const GroupClusters> before, std::span<const GroupClusters> after,
                                      std::size_t own, const Design& design) {
  if (!std::ranges::equal(before, after, {}, has_replies, has_replies))
    return {.reason = "the two runs did not measure the same groups"};
  const GroupRatios from = ratios_of(before, own, 1, design);
  const GroupRatios to = ratios_of(after, own, 1, design);
  const Estimate earlier = value_of_ratio(from);
  Estimate estimate = value_of_ratio(to);
  estimate.value = earlier.value && estimate.value ? std::optional(*estimate.value - *earlier.value) : std::nullopt;
  if (estimate.reason.empty()) estimate.reason = earlier.reason;
  if (!estimate.reason.empty()) return estimate;
  const auto below = [fall = rise_test(to, from, design)](double limit) { return fall(-limit); };
  estimate.interval = Interval::from_tests(rise_test(from, to, design), below, *estimate.value, signed_range);
  return estimate;
}

}  // namespace evenhand
