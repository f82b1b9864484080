#include "analysis/stopped_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analysis/units.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

using MeasureName = std::pair<std::string, Tags>;

std::map<std::string, std::set<std::string>> parts_by_metric(const Suite& suite, const Rows& rows) {
  std::map<std::string, Rows> parts;
  for (const Row* row : rows) parts[row->item->part].push_back(row);
  std::map<std::string, std::set<std::string>> found;
  if (parts.size() < 2) return found;
  for (const auto& [part, own] : parts) {
    suite.measure(own, [&](const Measure& measure) {
      if (measure.outcomes.total() > 0 || !measure.observations.empty()) found[measure.name].insert(part);
    });
  }
  // A part may enter a figure only beside another.
  suite.measure(rows, [&](const Measure& measure) {
    const auto known = found.find(measure.name);
    if (known == found.end()) return;
    for (const Observation& each : measure.observations) {
      known->second.insert(each.row->item->part);
      if (each.other != nullptr) known->second.insert(each.other->item->part);
    }
  });
  return found;
}

// It keeps its place among the figures, so that a rule on it is undecided and not passed over.
Measure without_sample(Measure measure) {
  measure.observations.clear();
  measure.impact.reset();
  measure.outcomes = {};
  measure.unmeasured = 0;
  measure.details.erase("p_value");
  measure.given = Estimate{.reason = "the audit stopped before it had a sample of this slice"};
  return measure;
}

std::size_t clusters_averaged(const Measure& measure) {
  std::set<std::string> clusters;
  for (const auto& [name, unit] : levelled(measure, units_of(measure))) clusters.insert(unit.cluster);
  return clusters.size();
}

// Small clusters come into the sample last, so a plain mean of clusters leans to the large ones until it has them all.
bool lacks_clusters(const Measure& sampled, const Measure& whole) {
  return sampled.averages_clusters && clusters_averaged(sampled) < clusters_averaged(whole);
}

Measure at_round(Measure measure, std::size_t round, const SuiteRounds& rounds) {
  measure.look = (rounds.per_doubling == 1 ? doubling_look_of : look_of)(round, rounds.planned);
  if (const auto own = measure.details.find("p_value"); own != measure.details.end())
    own->second = std::min(1.0, own->second / measure.look.error_share);
  return measure;
}

}  // namespace

const SuiteRounds* rounds_of(const RunInfo& info, const std::string& suite) {
  return info.stopping && info.stopping->suites.contains(suite) ? &info.stopping->suites.at(suite) : nullptr;
}

FigureSlices::FigureSlices(const Suite& suite, const Rows& rows, const SuiteRounds& rounds)
    : rounds_(&rounds), parts_by_metric_(parts_by_metric(suite, rows)) {
  for (const SliceRounds& slice : rounds.slices) known_tags_.insert(slice.tags.begin(), slice.tags.end());
}

std::vector<std::size_t> FigureSlices::of(const std::string& metric, const Tags& slice) const {
  const auto parts = parts_by_metric_.find(metric);
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < rounds_->slices.size(); ++i) {
    const SliceRounds& own = rounds_->slices[i];
    // A figure's slice may have a value that its suite made up, which rules out no item.
    const auto rules_out = [&](const Tags::value_type& wanted) {
      const auto held = own.tags.find(wanted.first);
      return held != own.tags.end() && held->second != wanted.second && known_tags_.contains(wanted);
    };
    const bool is_of_part = own.part.empty() || parts == parts_by_metric_.end() || parts->second.contains(own.part);
    if (is_of_part && std::ranges::none_of(slice, rules_out)) places.push_back(i);
  }
  return places;
}

std::size_t FigureSlices::round_of(const std::string& metric, const Tags& slice) const {
  const std::vector<std::size_t> places = of(metric, slice);
  std::size_t round = places.empty() ? 1 : rounds_->planned;
  for (const std::size_t place : places) round = std::min(round, rounds_->slices[place].asked);
  return round;
}

void each_measure_at_its_round(const Suite& suite, const Rows& rows, const SuiteRounds& rounds,
                               const TakeMeasure& take) {
  std::set<std::size_t> reached;
  for (const SliceRounds& slice : rounds.slices) reached.insert(slice.asked);
  if (reached.empty()) reached = {1};
  std::optional<FigureSlices> slices;
  if (reached.size() > 1) slices.emplace(suite, rows, rounds);
  const auto round_of = [&](const Measure& measure) {
    return slices ? slices->round_of(measure.name, measure.slice) : *reached.begin();
  };

  std::set<std::size_t> with_every_row;
  std::map<MeasureName, Measure> sampled;
  for (const std::size_t round : reached) {
    const Rows own = rows_where(rows, [&](const Row& row) { return row.item->round <= round; });
    if (own.size() == rows.size()) with_every_row.insert(round);
    if (own.size() == rows.size() || own.empty()) continue;
    suite.measure(own, [&](Measure measure) {
      MeasureName name(measure.name, measure.slice);
      if (round_of(measure) == round) sampled.emplace(std::move(name), std::move(measure));
    });
  }
  // The first round also asks one set of each slice that its sample lacks, so all the rows give every figure.
  suite.measure(rows, [&](Measure measure) {
    const std::size_t round = round_of(measure);
    if (!with_every_row.contains(round)) {
      auto own = sampled.extract({measure.name, measure.slice});
      measure = own && !lacks_clusters(own.mapped(), measure) ? std::move(own.mapped()) : without_sample(measure);
    }
    take(at_round(std::move(measure), round, rounds));
  });
}

Finding stopping_finding(const SuiteRounds& rounds, const Rows& rows) {
  const auto items = std::ranges::count(rows, 0, &Row::sample);
  const auto is_uneven = [&](const SliceRounds& slice) { return slice.asked != rounds.slices.front().asked; };
  return {.text = fmt::format(
              "The audit asked {} of up to {}, in rounds, and could stop once its rules were decided. The intervals "
              "are wider to allow for that.{}",
              with_commas(items), counted(rounds.items, "item"),
              std::ranges::any_of(rounds.slices, is_uneven)
                  ? " A figure that spans several slices has only the rounds that all of them finished."
                  : "")};
}

}  // namespace evenhand
