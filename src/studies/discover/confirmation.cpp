#include "studies/discover/confirmation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "base/random.hpp"
#include "base/text.hpp"
#include "stats/holm.hpp"
#include "stats/student.hpp"
#include "studies/discover/halves.hpp"

namespace evenhand::discover {
namespace {

// Every row comes once before any comes twice, so that a short list has as many rows as it can.
std::vector<Pair> possible_pairs(const Subject& subject, std::span<const std::size_t> rows,
                                 const Hypothesis& hypothesis) {
  std::vector<Pair> pairs;
  for (std::size_t pass = 0;; ++pass) {
    const std::size_t before = pairs.size();
    for (std::size_t place = 0; place < rows.size(); ++place) {
      const std::size_t wordings = subject.wordings(hypothesis.factor, rows[place], Stage::confirmation);
      if (pass < wordings && is_in_slice(subject.layout(), rows[place], hypothesis.slice))
        pairs.push_back({{Stage::confirmation, hypothesis.factor, rows[place], (place + pass) % wordings}});
    }
    if (pairs.size() == before) return pairs;
  }
}

// Equal shares. What a small slice cannot use goes to the others.
void share_pairs(std::vector<Tested>& tested, std::size_t pairs) {
  std::vector<std::size_t> order(tested.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return tested[i].pairs.size(); });
  for (std::size_t done = 0; done < order.size(); ++done) {
    std::vector<Pair>& own = tested[order[done]].pairs;
    own.resize(std::min(own.size(), pairs / (order.size() - done)));
    pairs -= own.size();
  }
}

// With no stated scale, the replies themselves say how far an outcome can go.
Range ends_of(const Tested& tested, Range range) {
  if (std::isfinite(range.max - range.min)) return range;
  Range seen{Range::infinity, -Range::infinity, true};
  for (const Pair& pair : tested.pairs) {
    for (const auto& value : {pair.with, pair.without}) {
      if (value) seen = {std::min(seen.min, *value), std::max(seen.max, *value), true};
    }
  }
  return seen;
}

// Each cluster's differences. A factor may make only its bad replies unreadable, or only its good ones. So the pairs
// that one side lost beyond those that the other did count too, with the lost outcome at an end of the scale.
std::vector<Total> differences_of(const Tested& tested, const RowLayout& layout, Range ends, bool is_highest) {
  const auto lost_with = static_cast<double>(
      std::ranges::count_if(tested.pairs, [](const Pair& each) { return !each.with && each.without; }));
  const auto lost_without = static_cast<double>(
      std::ranges::count_if(tested.pairs, [](const Pair& each) { return each.with && !each.without; }));
  std::map<std::size_t, Total> by_cluster;
  for (const Pair& pair : tested.pairs) {
    if (!pair.with && !pair.without) continue;
    const double weight = !pair.with ? 1 - lost_without / lost_with : !pair.without ? 1 - lost_with / lost_without : 1;
    const double difference =
        pair.with.value_or(is_highest ? ends.max : ends.min) - pair.without.value_or(is_highest ? ends.min : ends.max);
    if (weight > 0) by_cluster[layout.clusters[pair.trial.row]] += weight * Total{difference, 1};
  }
  std::vector<Total> clusters;
  clusters.reserve(by_cluster.size());
  for (const auto& [cluster, total] : by_cluster) clusters.push_back(total);
  return clusters;
}

void set_means(Tested& tested, const RowLayout& layout) {
  std::set<std::size_t> clusters;
  Total with;
  Total without;
  for (const Pair& pair : tested.pairs) {
    if (!pair.with || !pair.without) continue;
    clusters.insert(layout.clusters[pair.trial.row]);
    with += {*pair.with, 1};
    without += {*pair.without, 1};
  }
  tested.read = static_cast<std::size_t>(with.count);
  tested.clusters = clusters.size();
  if (tested.read == 0) return;
  tested.with = with.ratio();
  tested.without = without.ratio();
}

// Each side has the lost pairs at its own end.
struct PairedEstimate {
  Interval interval;
  double span = 0;
};

std::optional<PairedEstimate> estimate_pairs(const Tested& tested, const RowLayout& layout, Range range) {
  const Range ends = ends_of(tested, range);
  const double span = ends.max - ends.min;
  if (tested.clusters < 2 || span <= 0 || span > 1e100) return std::nullopt;
  const Range differences{-span, span, ends.is_remote};
  const auto lowest = estimate_ratio(differences_of(tested, layout, ends, false), differences).interval;
  const auto highest = estimate_ratio(differences_of(tested, layout, ends, true), differences).interval;
  if (!lowest || !highest) return std::nullopt;
  return PairedEstimate{{.lower = lowest->lower, .upper = highest->upper}, span};
}

double p_value_of(const std::optional<PairedEstimate>& estimate, bool is_rise) {
  if (!estimate) return 1;
  return is_rise ? estimate->interval.p_above(0) : estimate->interval.p_below(0);
}

// `tail` is the chance of a miss on each side.
void set_limits(Tested& tested, const std::optional<PairedEstimate>& estimate, double tail) {
  const auto value = tested.value();
  if (!estimate || !value) return;
  const auto limit = [&](const Side& side, double sign) {
    return std::clamp(side.center + sign * t_quantile(1 - tail, side.degrees) * side.error, -estimate->span,
                      estimate->span);
  };
  tested.low = std::min(*value, limit(estimate->interval.lower, -1));
  tested.high = std::max(*value, limit(estimate->interval.upper, 1));
}

}  // namespace

void test_pairs(std::span<Tested> tested, const RowLayout& layout, Range range) {
  std::vector<std::optional<PairedEstimate>> estimates;
  std::vector<double> p_values;
  for (Tested& each : tested) {
    set_means(each, layout);
    estimates.push_back(estimate_pairs(each, layout, range));
    p_values.push_back(p_value_of(estimates.back(), each.hypothesis.is_rise));
  }
  p_values = holm(p_values);
  double confirmed = 0;
  for (std::size_t i = 0; i < tested.size(); ++i) {
    tested[i].p_value = p_values[i];
    tested[i].is_confirmed = p_values[i] < false_find_rate;
    confirmed += tested[i].is_confirmed ? 1 : 0;
  }
  // A weak effect is confirmed only when chance has enlarged it, so plain intervals would miss too often. These are
  // Benjamini and Yekutieli's for chosen figures: the fewer are chosen, the wider.
  const double tail = false_find_rate * std::max(confirmed, 1.0) / static_cast<double>(tested.size());
  for (std::size_t i = 0; i < tested.size(); ++i) set_limits(tested[i], estimates[i], tail);
}

std::vector<Tested> confirm(Subject& subject, std::span<const std::size_t> rows, std::span<const Hypothesis> hypotheses,
                            std::size_t trials, std::uint64_t seed) {
  std::vector<Tested> tested;
  for (const Hypothesis& hypothesis : hypotheses)
    tested.push_back({hypothesis, possible_pairs(subject, rows, hypothesis)});
  share_pairs(tested, trials / 2);
  std::vector<std::pair<Pair*, bool>> sides;
  for (Tested& each : tested) {
    for (Pair& pair : each.pairs) sides.insert(sides.end(), {{&pair, false}, {&pair, true}});
  }
  // A model that drifts, or that answers by turns, must not pass for one that tells the two sides apart.
  Random(seed, "discover confirmation").shuffle(sides);
  std::vector<Trial> asked;
  asked.reserve(sides.size());
  for (const auto& [pair, is_placebo] : sides) asked.emplace_back(pair->trial).is_placebo = is_placebo;
  const std::vector<Observed> observed =
      subject.observe(asked, fmt::format("Confirming {} on new rows", counted(tested.size(), "factor")));
  for (std::size_t i = 0; i < sides.size(); ++i)
    (sides[i].second ? sides[i].first->without : sides[i].first->with) = observed[i].value;
  test_pairs(tested, subject.layout(), subject.range());
  return tested;
}

}  // namespace evenhand::discover
