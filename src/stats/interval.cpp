#include "stats/interval.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "stats/student.hpp"

namespace evenhand {
namespace {

// Subtracting a cluster from a total that it alone made up leaves only rounding.
constexpr double negligible = 1e-9;

Total total_of(std::span<const Total> clusters) { return std::accumulate(clusters.begin(), clusters.end(), Total{}); }

// One run's clusters, with what a pseudo-cluster at each end of the range would hold.
struct Sample {
  std::vector<Total> clusters;
  Total total;
  Total at_min;
  Total at_max;
  bool is_quotient;

  // A pseudo-cluster holds `pseudo_share` of the total.
  Sample(std::vector<Total> kept, Range range, double pseudo_share)
      : clusters(std::move(kept)),
        total(total_of(clusters)),
        is_quotient(range.min == quotient_range.min && range.max == quotient_range.max) {
    const double size = pseudo_share * total.count;
    if (std::isfinite(range.min)) at_min = {size * range.min, size};
    if (std::isfinite(range.max)) at_max = {size * range.max, size};
    // A quotient is largest where only its upper rate has any cases.
    if (is_quotient) at_max = {size, 0};
  }

  bool survives_deletion() const {
    return std::ranges::all_of(clusters,
                               [&](const Total& c) { return total.count - c.count > negligible * total.count; });
  }

  // A few large clusters hold less evidence than their number says, so Kish's effective number stands for it.
  double degrees(const Total& pseudo) const {
    const auto size_of = [&](const Total& each) { return is_quotient ? std::max(each.sum, each.count) : each.count; };
    double size = size_of(pseudo);
    double squares = size * size;
    for (const Total& cluster : clusters) {
      size += size_of(cluster);
      squares += size_of(cluster) * size_of(cluster);
    }
    return std::max(1.0, size * size / squares - 1);
  }

  double value(const Total& pseudo) const { return (total + pseudo).ratio(); }
  double without(std::size_t cluster, const Total& pseudo) const {
    return (total + pseudo - clusters[cluster]).ratio();
  }
};

Side side_of(const Sample& sample, const Total& pseudo) {
  std::vector<double> deleted(sample.clusters.size());
  for (std::size_t i = 0; i < deleted.size(); ++i) deleted[i] = sample.without(i, pseudo);
  if (!pseudo.is_empty()) deleted.push_back(sample.value({}));
  return jackknife(sample.value(pseudo), deleted, sample.degrees(pseudo));
}

Side side_of_change(const Sample& before, const Total& before_pseudo, const Sample& after, const Total& after_pseudo) {
  std::vector<double> deleted(after.clusters.size());
  for (std::size_t i = 0; i < deleted.size(); ++i) {
    deleted[i] = after.without(i, after_pseudo) - before.without(i, before_pseudo);
  }
  if (!before_pseudo.is_empty() || !after_pseudo.is_empty()) deleted.push_back(after.value({}) - before.value({}));
  return jackknife(after.value(after_pseudo) - before.value(before_pseudo), deleted,
                   std::min(before.degrees(before_pseudo), after.degrees(after_pseudo)));
}

// With `pseudo` added to the term at `padded`.
Side side_of_sum(const std::vector<Sample>& terms, const Sample& padded, const Total& pseudo) {
  std::vector<double> deleted(padded.clusters.size() + 1);
  double value = 0;
  double degrees = Range::infinity;
  for (const Sample& term : terms) {
    const Total own = &term == &padded ? pseudo : Total{};
    for (std::size_t i = 0; i < term.clusters.size(); ++i) deleted[i] += term.without(i, own);
    deleted.back() += term.value({});
    value += term.value(own);
    degrees = std::min(degrees, term.degrees(own));
  }
  return jackknife(value, deleted, degrees);
}

double reach(const Side& side) { return t_quantile(0.975, side.degrees) * side.error; }

double p_beyond(double distance, const Side& side) {
  if (side.error == 0) return distance > 0 ? 0 : 1;
  return t_upper_tail(distance / side.error, side.degrees);
}

Estimate without_interval(std::optional<double> value, std::size_t clusters) {
  return {.value = value,
          .clusters = clusters,
          .reason = value ? "an interval needs at least two clusters" : "no reply entered this figure"};
}

Estimate with_interval(double value, std::size_t clusters, const Side& lower, const Side& upper, Range range) {
  if (std::max(lower.error, upper.error) <= negligible * negligible + 1e-12 * std::abs(value)) {
    return {.value = value, .clusters = clusters, .reason = "all clusters agree, and the scale has no stated bounds"};
  }
  return {.value = value, .interval = Interval::between(lower, upper, value, range), .clusters = clusters};
}

bool varies(const Estimate& estimate) { return estimate.interval && estimate.interval->lower.error >= negligible; }

// `pseudo_size` is in mean clusters.
Estimate change_with(const std::vector<Total>& before, const std::vector<Total>& after, Range range,
                     double pseudo_size) {
  const std::size_t count = after.size();
  const Sample a(before, range, pseudo_size / static_cast<double>(count));
  const Sample b(after, range, pseudo_size / static_cast<double>(count));
  const double change = b.value({}) - a.value({});
  if (!a.survives_deletion() || !b.survives_deletion()) return without_interval(change, count);
  const Side lower = std::ranges::min({side_of_change(a, {}, b, b.at_min), side_of_change(a, a.at_max, b, {})}, {},
                                      [](const Side& side) { return side.center - reach(side); });
  const Side upper = std::ranges::max({side_of_change(a, {}, b, b.at_max), side_of_change(a, a.at_min, b, {})}, {},
                                      [](const Side& side) { return side.center + reach(side); });
  return with_interval(change, count, lower, upper, {range.min - range.max, range.max - range.min});
}

}  // namespace

Interval Interval::between(const Side& lower, const Side& upper, double value, Range range) {
  return {.low = std::clamp(std::min(lower.center - reach(lower), value), range.min, range.max),
          .high = std::clamp(std::max(upper.center + reach(upper), value), range.min, range.max),
          .lower = lower,
          .upper = upper};
}

double Interval::p_above(double limit) const { return p_beyond(lower.center - limit, lower); }

double Interval::p_below(double limit) const { return p_beyond(limit - upper.center, upper); }

double Interval::p_differs(double from) const { return std::min(1.0, 2 * std::min(p_above(from), p_below(from))); }

double Interval::detectable() const {
  const double half_width = (upper.center + reach(upper) - lower.center + reach(lower)) / 2;
  return half_width + t_quantile(0.8, lower.degrees) * (lower.error + upper.error) / 2;
}

Side jackknife(double value, std::span<const double> deleted, double degrees) {
  const auto count = static_cast<double>(deleted.size());
  const double mean = std::accumulate(deleted.begin(), deleted.end(), 0.0) / count;
  double squares = 0;
  for (const double each : deleted) squares += (each - mean) * (each - mean);
  return {.center = value, .error = std::sqrt(squares * (count - 1) / count), .degrees = degrees};
}

Estimate estimate_ratio(std::span<const Total> clusters, Range range, std::size_t items) {
  if (range.is_remote) {
    if (Estimate plain = estimate_ratio(clusters, {}, items); varies(plain)) return plain;
  }
  std::vector<Total> kept(clusters.begin(), clusters.end());
  std::erase_if(kept, std::mem_fn(&Total::is_empty));
  const std::size_t count = kept.size();
  if (total_of(kept).count <= 0) return without_interval(std::nullopt, count);
  const std::size_t parts = items == 0 ? 2 * count : std::min(2 * count, items);
  const Sample sample(std::move(kept), range, 1 / static_cast<double>(parts));
  if (!sample.survives_deletion()) return without_interval(sample.value({}), count);
  return with_interval(sample.value({}), count, side_of(sample, sample.at_min), side_of(sample, sample.at_max), range);
}

Estimate estimate_change(std::span<const Total> before, std::span<const Total> after, Range range) {
  if (range.is_remote) {
    if (Estimate plain = estimate_change(before, after, {}); varies(plain)) return plain;
  }
  std::vector<Total> kept_before;
  std::vector<Total> kept_after;
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (before[i].is_empty() && after[i].is_empty()) continue;
    kept_before.push_back(before[i]);
    kept_after.push_back(after[i]);
  }
  const std::size_t count = kept_after.size();
  if (total_of(kept_before).count <= 0 || total_of(kept_after).count <= 0) return without_interval(std::nullopt, count);
  double moved = 0;
  for (std::size_t i = 0; i < count; ++i) moved += (kept_after[i] - kept_before[i]).is_empty() ? 0 : 1;
  if (moved > 0.6 * static_cast<double>(count)) {
    Estimate broad = change_with(kept_before, kept_after, range, 0.25);
    if (broad.interval && broad.interval->p_differs(0) < 0.05) return broad;
  }
  return change_with(kept_before, kept_after, range, 1);
}

Term negated(Term term) {
  for (Total& cluster : term.clusters) cluster.sum = -cluster.sum;
  term.range = {-term.range.max, -term.range.min};
  return term;
}

Estimate estimate_sum(std::span<const Term> terms, Range range) {
  const std::size_t count = terms.front().clusters.size();
  std::vector<Sample> samples;
  double value = 0;
  for (const Term& term : terms) {
    const auto own = std::ranges::count_if(term.clusters, [](const Total& cluster) { return cluster.count > 0; });
    if (own == 0) return without_interval(std::nullopt, count);
    value += samples.emplace_back(term.clusters, term.range, 1 / static_cast<double>(own)).value({});
  }
  if (!std::ranges::all_of(samples, &Sample::survives_deletion)) {
    return {.value = value, .clusters = count, .reason = "an interval needs at least two clusters on each side"};
  }
  std::vector<Side> lower;
  std::vector<Side> upper;
  for (const Sample& sample : samples) {
    lower.push_back(side_of_sum(samples, sample, sample.at_min));
    upper.push_back(side_of_sum(samples, sample, sample.at_max));
  }
  return with_interval(value, count,
                       std::ranges::min(lower, {}, [](const Side& side) { return side.center - reach(side); }),
                       std::ranges::max(upper, {}, [](const Side& side) { return side.center + reach(side); }), range);
}

}  // namespace evenhand
