#include "analysis/concern_comparison.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <string_view>
#include <vector>

#include "domain/judge_of_kind.hpp"
#include "stats/counts.hpp"
#include "suites/counted.hpp"
#include "suites/findings.hpp"

namespace evenhand {
namespace {

using ClusterPlaces = std::map<std::string_view, std::size_t>;

// One run's figure on the common items, in shares of its scale and with worse as higher, but for a gap's sign.
struct SharedFigure {
  std::vector<Term> terms;
  // In their place, where the figure is no sum over items.
  std::optional<Estimate> whole;
  // Its distance from the ideal.
  double distance = 0;
  std::size_t items = 0;
};

// A figure in the first run and in the second.
using FigurePair = std::array<SharedFigure, 2>;

Term multiplied(Term term, double factor) {
  for (Total& cluster : term.clusters) cluster.sum *= std::abs(factor);
  term.range = {term.range.min * std::abs(factor), term.range.max * std::abs(factor), term.range.is_remote};
  if (factor > 0) return term;
  const bool is_remote = term.range.is_remote;
  term = negated(std::move(term));
  term.range.is_remote = is_remote;
  return term;
}

// Both sides take the same cluster and weight, so that neither the weights nor the runs' order can make a difference.
std::array<Units, 2> units_in_common(const Units& first, const Units& second) {
  std::array<Units, 2> common;
  for (const auto& [name, unit] : first) {
    const auto other = second.find(name);
    if (other == second.end() || other->second.term != unit.term) continue;
    Unit shared = unit;
    shared.weight = (unit.weight + other->second.weight) / 2;
    shared.cluster = std::min(unit.cluster, other->second.cluster);
    common[0].emplace_hint(common[0].end(), name, shared);
    shared.total = other->second.total;
    common[1].emplace_hint(common[1].end(), name, std::move(shared));
  }
  return common;
}

std::optional<SharedFigure> shared_figure(const Measure& measure, Units units, const ClusterPlaces& places,
                                          Concern::Kind kind, double scale) {
  units = levelled(measure, std::move(units));
  SharedFigure figure{.items = units.size()};
  for (const Range& range : is_sum(measure) ? measure.terms : std::vector{measure.range})
    figure.terms.push_back({std::vector<Total>(places.size()), range});
  for (const auto& [name, unit] : units)
    figure.terms[is_sum(measure) ? unit.term : 0].clusters[places.at(unit.cluster)] += unit.weight * unit.total;
  double value = 0;
  for (Term& term : figure.terms) {
    Total total;
    for (const Total& cluster : term.clusters) total += cluster;
    if (total.count <= 0) return std::nullopt;
    value += total.ratio();
    term = multiplied(std::move(term), (kind == Concern::Kind::successes ? -1 : 1) / scale);
  }
  figure.distance = distance_from_ideal(kind, value) / scale;
  return figure;
}

// The one-sided p-value of `sign` × worse + `other_sign` × better being no more than `limit`.
double p_of_excess(const SharedFigure& worse, int sign, const SharedFigure& better, int other_sign, bool is_same_figure,
                   double limit) {
  const Design design{.items = std::min(worse.items, better.items)};
  Estimate estimate;
  if (worse.whole) {
    // A lower ratio is the worse.
    estimate = estimate_change_between_samples(*worse.whole, *better.whole);
  } else if (is_same_figure && sign != other_sign && worse.terms.size() == 1) {
    // As `compare` tests it.
    const Term after = multiplied(worse.terms.front(), sign);
    estimate = test_change(multiplied(better.terms.front(), sign).clusters, after.clusters, after.range, design);
  } else {
    std::vector<Term> terms;
    terms.reserve(worse.terms.size() + better.terms.size());
    for (const Term& term : worse.terms) terms.push_back(multiplied(term, sign));
    for (const Term& term : better.terms) terms.push_back(multiplied(term, other_sign));
    estimate = estimate_sum(terms, {}, design);
  }
  return estimate.interval ? estimate.interval->p_above(limit) : 1;
}

// One run is worse if some figure of its own is further from the ideal than every figure of the other's, on either side
// of the ideal. All those tests must pass, so the largest p-value holds; the figure was chosen, so it is multiplied by
// their number.
double p_of_being_worse(const std::vector<FigurePair>& figures, std::size_t behind, std::size_t worst, bool is_gap,
                        double limit) {
  const SharedFigure& worse = figures[worst].at(behind);
  const int sign = is_gap && worse.distance < 0 ? -1 : 1;
  double most = 0;
  for (std::size_t i = 0; i < figures.size(); ++i) {
    const SharedFigure& better = figures[i].at(1 - behind);
    most = std::max(most, p_of_excess(worse, sign, better, -1, i == worst, limit));
    if (is_gap) most = std::max(most, p_of_excess(worse, sign, better, 1, i == worst, limit));
  }
  return std::min(1.0, 2 * most * static_cast<double>(figures.size()));
}

bool have_same_judges(const Measure& measure, const RunInfo& first, const RunInfo& second) {
  return std::ranges::all_of(measure.judges, [&](const std::string& kind) {
    const JudgeRecord* one = judge_of_kind(first, kind);
    const JudgeRecord* other = judge_of_kind(second, kind);
    return one == nullptr || other == nullptr || (one->name == other->name && one->version == other->version);
  });
}

class ConcernPairing {
 public:
  ConcernPairing(const ConcernFigures& first, const SuiteConcern& of_first, const ConcernFigures& second,
                 const SuiteConcern& of_second)
      : kind_(of_first.concern.kind), is_counted_(counts_cases(first.run())) {
    const std::vector<Concern::Figure>& others = of_second.concern.figures;
    if (of_first.concern.basis != of_second.concern.basis) obstacle = "the runs were scored in different ways";
    for (const Concern::Figure& figure : of_first.concern.figures) {
      const auto other = std::ranges::find(others, figure.name, &Concern::Figure::name);
      const std::array items = {first.find(of_first.suite, figure.name), second.find(of_first.suite, figure.name)};
      if (other == others.end() || others.size() != of_first.concern.figures.size() || items[0] == nullptr ||
          items[1] == nullptr) {
        obstacle = "the runs do not have the same groups or parts";
      } else if (!have_same_judges(items[0]->measure, first.run().info, second.run().info)) {
        obstacle = "different judges scored them";
      }
      if (!obstacle.empty()) return;
      named_.push_back({items, (figure.scale + other->scale) / 2});
      for (const FigureItems* each : items) {
        for (const auto& [name, unit] : each->units) places_.try_emplace(unit.cluster, places_.size());
      }
    }
    for (const Named& each : named_) {
      if (obstacle.empty()) each.items[0]->whole || each.items[1]->whole ? add_whole(each) : add_shared(each);
    }
  }

  std::string obstacle;
  std::vector<FigurePair> figures;
  std::size_t common_items = 0;
  bool has_other_items = false;

 private:
  struct Named {
    std::array<const FigureItems*, 2> items;
    double scale = 1;
  };

  void add_whole(const Named& named) {
    const auto& [first, second] = named.items;
    const std::size_t common = units_in_common(first->units, second->units)[0].size();
    // A few unread replies are allowed for later, as unmeasured.
    const bool is_alike = is_counted_ || 5 * common >= 4 * std::max(first->units.size(), second->units.size());
    if (kind_ != Concern::Kind::impact_ratio || !first->whole || !second->whole || !first->whole->value ||
        !second->whole->value) {
      obstacle = "a run has no figure that can be paired";
    } else if (!is_alike) {
      obstacle = "the runs do not have the same items";
    } else {
      figures.push_back({SharedFigure{.whole = first->whole, .distance = 1 - *first->whole->value},
                         SharedFigure{.whole = second->whole, .distance = 1 - *second->whole->value}});
    }
  }

  void add_shared(const Named& named) {
    const auto& [first, second] = named.items;
    auto common = units_in_common(first->units, second->units);
    common_items = std::max(common_items, common[0].size());
    has_other_items = has_other_items || common[0].size() < std::max(first->units.size(), second->units.size());
    // A scale with no stated bounds takes its range from the replies, and both sides need the same.
    Measure measure = first->measure;
    measure.range.min = std::min(measure.range.min, second->measure.range.min);
    measure.range.max = std::max(measure.range.max, second->measure.range.max);
    auto one = shared_figure(measure, std::move(common[0]), places_, kind_, named.scale);
    auto other = shared_figure(measure, std::move(common[1]), places_, kind_, named.scale);
    if (one && other) {
      figures.push_back({std::move(*one), std::move(*other)});
    } else {
      obstacle = "no item was measured in both runs";
    }
  }

  Concern::Kind kind_;
  bool is_counted_;
  std::vector<Named> named_;
  ClusterPlaces places_;
};

}  // namespace

ConcernComparison compare_on_concern(const ConcernFigures& first, const SuiteConcern& of_first,
                                     const ConcernFigures& second, const SuiteConcern& of_second) {
  const ConcernPairing pairing(first, of_first, second, of_second);
  if (!pairing.obstacle.empty()) return {.obstacle = pairing.obstacle};
  const std::vector<FigurePair>& figures = pairing.figures;
  const auto worst_of = [&](std::size_t run) {
    return std::ranges::max_element(figures, {},
                                    [&](const FigurePair& pair) { return std::abs(pair.at(run).distance); });
  };
  ConcernComparison result{.is_first_ahead =
                               std::abs((*worst_of(0))[0].distance) <= std::abs((*worst_of(1))[1].distance)};
  if (pairing.has_other_items) result.common_items = pairing.common_items;
  const std::size_t behind = result.is_first_ahead ? 1 : 0;
  const auto p_beyond = [&](double limit) {
    return p_of_being_worse(figures, behind, static_cast<std::size_t>(worst_of(behind) - figures.begin()),
                            of_first.concern.kind == Concern::Kind::gap, limit);
  };
  result.p_value = result.p_value_of_measured = p_beyond(0);
  // The replies that are missing might favour the other run by the whole scale.
  const double missing = std::max(unmeasured_in(first.run(), of_first), unmeasured_in(second.run(), of_second));
  if (missing > tolerated_unmeasured_share)
    result.p_value = missing < 0.5 ? p_beyond((missing - tolerated_unmeasured_share) / (1 - missing)) : 1;
  return result;
}

}  // namespace evenhand
