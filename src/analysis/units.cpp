#include "analysis/units.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace evenhand {
namespace {

// A sample that grows is sure to pass a size at which a rare event has not yet shown, and a set's replies often
// agree. With a pseudo-cluster of this many sets, an early look's limit on such an event is about as wide as
// Poisson's exact one.
constexpr double early_pseudo_sets = 2;

std::size_t sets_in(const Units& units) {
  std::set<std::pair<std::string_view, std::string_view>> sets;
  for (const auto& [name, unit] : units) sets.emplace(unit.cluster, set_of(*unit.item));
  return sets.size();
}

}  // namespace

Units units_of(const Measure& measure) {
  Units units;
  auto unit = units.end();
  for (const Observation& observation : measure.observations) {
    // An item's repeats mostly stand together.
    if (unit == units.end() || unit->first != observation.unit) unit = units.try_emplace(observation.unit).first;
    if (unit->second.repeats == 0) {
      const Item& item = *observation.row->item;
      unit->second = {.cluster = observation.cluster.empty() ? item.cluster : observation.cluster,
                      .weight = item.weight,
                      .term = observation.term,
                      .item = &item};
    }
    unit->second.total += observation.total;
    unit->second.repeats += 1;
  }
  for (auto& [name, each] : units) each.total = {each.total.sum / each.repeats, each.total.count / each.repeats};
  return units;
}

Units units_of(const GroupRates& rates) {
  Units units;
  for (const auto& [name, set] : rates.sets)
    units.emplace_hint(units.end(), name, Unit{set.item->cluster, set.item->weight, {0, 1}, 0, 1, set.item});
  return units;
}

Units levelled(const Measure& measure, Units units) {
  if (!measure.averages_clusters) return units;
  const std::size_t terms = std::max<std::size_t>(1, measure.terms.size());
  std::map<std::string, std::vector<Total>> clusters;
  for (const auto& [name, unit] : units) {
    clusters.try_emplace(unit.cluster, terms).first->second[unit.term] += unit.weight * unit.total;
  }
  std::erase_if(units, [&](const auto& entry) {
    return std::ranges::any_of(clusters[entry.second.cluster], [](const Total& term) { return term.count <= 0; });
  });
  const auto scale = static_cast<double>(terms);
  for (auto& [name, unit] : units) {
    double figure = 0;
    for (const Total& term : clusters[unit.cluster]) figure += term.ratio();
    const Total& own = clusters[unit.cluster][unit.term];
    unit.weight /= scale * own.count;
    // With one term there is nothing to centre, and doing so would only add rounding.
    if (terms > 1)
      unit.total.sum = scale * (unit.total.sum - own.ratio() * unit.total.count) + figure * unit.total.count;
  }
  return units;
}

Clustering::Clustering(const Units& units, IntervalScope scope, const Look& look) {
  // A template, and with the scope `items` a set within it.
  using Name = std::pair<std::string_view, std::string_view>;
  std::map<Name, std::size_t> clusters;
  std::vector<const std::size_t*> places;
  places.reserve(units.size());
  for (const auto& [name, unit] : units) {
    const std::string_view set = set_of(*unit.item);
    places.push_back(&clusters[{unit.cluster, scope == IntervalScope::items ? set : ""}]);
    if (!unit.total.is_empty()) ++design.items;
  }
  std::map<std::string_view, std::size_t> strata;
  for (auto& [name, place] : clusters) {
    place = count_++;
    // How many sets an early look has of each template is itself a matter of chance, so it has a single stratum.
    if (scope == IntervalScope::items)
      design.strata.push_back(strata.try_emplace(look.is_early ? "" : name.first, strata.size()).first->second);
  }
  design.error_share = look.error_share;
  if (scope == IntervalScope::items) design.least_pseudo_clusters = strict_pseudo_size;
  if (look.error_share < 1 && !units.empty()) {
    const double sets_a_cluster = static_cast<double>(sets_in(units)) / static_cast<double>(count_);
    design.least_pseudo_clusters = (look.is_early ? early_pseudo_sets : strict_pseudo_size) / sets_a_cluster;
  }
  places_.reserve(places.size());
  for (const std::size_t* place : places) places_.push_back(*place);
}

std::vector<Total> Clustering::totals(const Units& units) const {
  std::vector<Total> totals(count_);
  auto place = places_.begin();
  for (const auto& [name, unit] : units) totals[*place++] += unit.weight * unit.total;
  return totals;
}

std::vector<std::vector<Total>> Clustering::members(const Units& units) const {
  std::vector<std::vector<Total>> members(count_);
  auto place = places_.begin();
  for (const auto& [name, unit] : units) members[*place++].push_back(unit.weight * unit.total);
  return members;
}

std::vector<Term> Clustering::terms(const Measure& measure, const Units& units) const {
  std::vector<Term> terms;
  terms.reserve(measure.terms.size());
  for (const Range& range : measure.terms) terms.push_back({std::vector<Total>(count_), range});
  auto place = places_.begin();
  for (const auto& [name, unit] : units) terms[unit.term].clusters[*place++] += unit.weight * unit.total;
  return terms;
}

std::vector<GroupClusters> Clustering::groups(const GroupRates& rates, const Units& units) const {
  std::vector<GroupClusters> groups(rates.groups, GroupClusters(count_));
  auto place = places_.begin();
  for (const auto& [name, unit] : units) {
    const std::vector<Total>& own = rates.sets.at(name).rates;
    for (std::size_t group = 0; group < groups.size(); ++group) groups[group][*place] += unit.weight * own[group];
    ++place;
  }
  return groups;
}

}  // namespace evenhand
