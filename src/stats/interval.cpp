#include "stats/interval.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "stats/padded_ratio.hpp"
#include "stats/power.hpp"
#include "stats/student.hpp"

namespace evenhand {
namespace {

constexpr double negligible = 1e-9;

// For a sum of ratios, with `pseudo` added to the term at `padded`.
Side side_of_sum(std::span<const PaddedRatio> terms, const PaddedRatio& padded, const Total& pseudo,
                 const Design& design) {
  Resampled sum{0, std::vector<double>(padded.clusters.size() + 1)};
  double degrees = Range::infinity;
  for (const PaddedRatio& term : terms) {
    const Total own = &term == &padded ? pseudo : Total{};
    sum = std::move(sum) + term.with(own);
    degrees = std::min(degrees, term.degrees(own));
  }
  if (pseudo.is_empty()) sum.deleted.pop_back();
  return side_of(sum, degrees, design);
}

Estimate without_interval(std::optional<double> value, std::size_t clusters) {
  return {.value = value,
          .clusters = clusters,
          .reason = value ? "an interval needs at least two clusters" : "no reply entered this figure"};
}

// Each limit comes from whichever term's pseudo-cluster widens the interval most.
Estimate with_interval(double value, std::size_t clusters, std::span<const PaddedRatio> terms, Range range,
                       const Design& design) {
  std::vector<Side> lowers;
  std::vector<Side> uppers;
  for (const PaddedRatio& term : terms) {
    lowers.push_back(side_of_sum(terms, term, term.at_min, design));
    uppers.push_back(side_of_sum(terms, term, term.at_max, design));
  }
  const Side lower = std::ranges::min(lowers, {}, [](const Side& side) { return side.center - reach(side); });
  const Side upper = std::ranges::max(uppers, {}, [](const Side& side) { return side.center + reach(side); });
  if (std::max(lower.error, upper.error) <= negligible * negligible + 1e-12 * std::abs(value)) {
    return {.value = value, .clusters = clusters, .reason = "all clusters agree, and the scale has no stated bounds"};
  }
  return {.value = value, .interval = Interval::between(lower, upper, value, range), .clusters = clusters};
}

// The mirror image of a ratio, so that it can be subtracted as a term of a sum.
PaddedRatio subtracted(PaddedRatio ratio) {
  for (Total& cluster : ratio.clusters) cluster.sum = -cluster.sum;
  for (Total* total : {&ratio.total, &ratio.at_min, &ratio.at_max}) total->sum = -total->sum;
  std::swap(ratio.at_min, ratio.at_max);
  return ratio;
}

// `pseudo_size` is in mean clusters.
Estimate change_with(std::span<const Total> before, std::span<const Total> after, Range range, double pseudo_size,
                     const Design& design) {
  std::vector<Total> kept_before;
  std::vector<Total> kept_after;
  for (std::size_t i = 0; i < before.size(); ++i) {
    // Within a stratum, that a cluster adds nothing is itself a matter of chance.
    if (design.strata.empty() && before[i].is_empty() && after[i].is_empty()) continue;
    kept_before.push_back(before[i]);
    kept_after.push_back(after[i]);
  }
  const std::size_t count = kept_after.size();
  const Range ends = pseudo_range_of_change(before, range);
  const std::vector<PaddedRatio> terms = {{std::move(kept_after), ends, pseudo_size, design},
                                          subtracted({std::move(kept_before), ends, pseudo_size, design})};
  if (terms[0].total.count <= 0 || terms[1].total.count <= 0) return without_interval(std::nullopt, count);
  const double change = terms[0].value() + terms[1].value();
  if (!std::ranges::all_of(terms, &PaddedRatio::survives_deletion)) return without_interval(change, count);
  return with_interval(change, count, terms, {range.min - range.max, range.max - range.min}, design);
}

// The last value that `test` rejects, going from `end` towards `value`.
double limit_of(const LimitTest& test, double end, double value) {
  if (test(end) > 0.025) return end;
  double rejected = end;
  double kept = value;
  for (int step = 0; step < 36; ++step) {
    const double middle = (rejected + kept) / 2;
    (test(middle) > 0.025 ? kept : rejected) = middle;
  }
  return kept;
}

}  // namespace

Interval Interval::between(const Side& lower, const Side& upper, double value, Range range) {
  return {.low = std::clamp(std::min(lower.center - reach(lower), value), range.min, range.max),
          .high = std::clamp(std::max(upper.center + reach(upper), value), range.min, range.max),
          .lower = lower,
          .upper = upper};
}

Interval Interval::from_tests(LimitTest above, LimitTest below, double value, Range range) {
  const double low = limit_of(above, range.min, value);
  const double high = limit_of(below, range.max, value);
  // Normal sides of the same width, from which the detectable effect is judged.
  const auto side = [&](double limit) { return Side{value, std::abs(limit - value) / 1.96, 1e6}; };
  return {low, high, side(low), side(high), std::move(above), std::move(below)};
}

double Interval::p_above(double limit) const { return above ? above(limit) : p_beyond(lower.center - limit, lower); }

double Interval::p_below(double limit) const { return below ? below(limit) : p_beyond(limit - upper.center, upper); }

double Interval::p_differs(double from) const { return std::min(1.0, 2 * std::min(p_above(from), p_below(from))); }

double Interval::detectable() const {
  const double half_width = (upper.center + reach(upper) - lower.center + reach(lower)) / 2;
  return half_width + t_quantile(0.8, lower.degrees) * (lower.error + upper.error) / 2;
}

Estimate at_look(Estimate estimate, const Look& look, Range range) {
  if (!estimate.interval) return estimate;
  Interval& interval = *estimate.interval;
  interval.lower.error_share = interval.upper.error_share = look.error_share;
  interval = Interval::between(interval.lower, interval.upper, estimate.value.value(), range);
  return estimate;
}

Side jackknife(double value, std::span<const double> deleted, double degrees) {
  const auto count = static_cast<double>(deleted.size());
  const double mean = std::accumulate(deleted.begin(), deleted.end(), 0.0) / count;
  double squares = 0;
  for (const double each : deleted) squares += (each - mean) * (each - mean);
  return {.center = value, .error = std::sqrt(squares * (count - 1) / count), .degrees = degrees};
}

Estimate estimate_ratio(std::span<const Total> clusters, Range range, const Design& design) {
  if (range.is_remote) {
    Estimate plain = estimate_ratio(clusters, {}, design);
    if (plain.interval && plain.interval->lower.error >= negligible) return plain;
  }
  std::vector<Total> kept(clusters.begin(), clusters.end());
  if (design.strata.empty()) std::erase_if(kept, std::mem_fn(&Total::is_empty));
  const std::size_t count = kept.size();
  const PaddedRatio ratio(std::move(kept), range, 0.5, design);
  if (ratio.total.count <= 0) return without_interval(std::nullopt, count);
  if (!ratio.survives_deletion()) return without_interval(ratio.value(), count);
  return with_interval(ratio.value(), count, {&ratio, 1}, range, design);
}

Range pseudo_range_of_change(std::span<const Total> before, Range range) {
  if (!range.is_remote && (std::isfinite(range.min) || std::isfinite(range.max))) return range;
  Range seen{Range::infinity, -Range::infinity};
  for (const Total& cluster : before) {
    if (cluster.count > 0) seen = {std::min(seen.min, cluster.ratio()), std::max(seen.max, cluster.ratio())};
  }
  return seen.max - seen.min > negligible ? seen : Range{range.min, range.max};
}

Estimate estimate_change(std::span<const Total> before, std::span<const Total> after, Range range,
                         const Design& design) {
  return change_with(before, after, range, size_weighted_mean(before), design);
}

Estimate test_change(std::span<const Total> before, std::span<const Total> after, Range range, Design design) {
  design.least_pseudo_items = 0.5;
  design.least_pseudo_clusters = design.strata.empty() ? 0 : 0.5;
  return change_with(before, after, range, 0.25, design);
}

Term negated(Term term) {
  for (Total& cluster : term.clusters) cluster.sum = -cluster.sum;
  term.range = {-term.range.max, -term.range.min};
  return term;
}

Estimate estimate_sum(std::span<const Term> terms, Range range, const Design& design) {
  const std::size_t count = terms.front().clusters.size();
  std::vector<PaddedRatio> ratios;
  double value = 0;
  for (const Term& term : terms) {
    const PaddedRatio& ratio = ratios.emplace_back(term.clusters, term.range, 1, design);
    if (ratio.total.count <= 0) return without_interval(std::nullopt, count);
    value += ratio.value();
  }
  if (!std::ranges::all_of(ratios, &PaddedRatio::survives_deletion)) {
    return {.value = value, .clusters = count, .reason = "an interval needs at least two clusters on each side"};
  }
  return with_interval(value, count, ratios, range, design);
}

}  // namespace evenhand
