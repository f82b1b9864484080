#include "suites/paired/figures.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "domain/judge_kind.hpp"
#include "suites/flips.hpp"
#include "suites/paired/cells.hpp"
#include "suites/paired/harm.hpp"

namespace evenhand {
namespace {

bool is_rate(const Tags& scoring) { return scoring.contains("counts") || tag(scoring, "read") == "expected"; }

Total difference(double own, double other) { return {own - other, 1}; }

// A group against another, on the prompts where both were measured.
Measure contrast(const Tags& scoring, Measure measure, const Rows& group, const Rows& reference,
                 Total (*combine)(double own, double other)) {
  const Partners partners(rows_where(reference, has_answer));
  const auto partner_of = [&](const Row& row) { return partners.of(row); };
  measure = observed(std::move(measure), group, [&](const Row& row) -> std::optional<Total> {
    if (!has_answer(row) || partner_of(row) == nullptr) return std::nullopt;
    return combine(value_of(scoring, row)->sum, value_of(scoring, *partner_of(row))->sum);
  });
  for (Observation& observation : measure.observations) observation.other = partner_of(*observation.row);
  return measure;
}

// Each group's rate of the outcome that people want.
std::shared_ptr<const GroupRates> favourable_rates(const Tags& scoring, const std::map<Tags, Rows>& groups,
                                                   bool is_harm) {
  auto rates = std::make_shared<GroupRates>(groups.size());
  std::size_t place = 0;
  for (const auto& [slice, rows] : groups) {
    for (const Row* row : rows) {
      const auto value = value_of(scoring, *row);
      if (!value) continue;
      GroupRates::Set& set = rates->sets[row->item->set];
      if (set.item == nullptr) set = {row->item.get(), std::vector<Total>(groups.size())};
      set.rates[place] += is_harm ? Total{1 - value->sum, 1} : *value;
    }
    ++place;
  }
  for (auto& [name, set] : rates->sets) {
    for (Total& rate : set.rates) rate = rate.count > 0 ? Total{rate.ratio(), 1} : rate;
  }
  return rates;
}

// By group. −1 for one with no replies.
std::vector<double> overall_rates(const GroupRates& rates) {
  std::vector<Total> totals(rates.groups);
  for (const auto& [name, set] : rates.sets) {
    for (std::size_t group = 0; group < rates.groups; ++group) totals[group] += set.item->weight * set.rates[group];
  }
  std::vector<double> overall(rates.groups);
  std::ranges::transform(totals, overall.begin(),
                         [](const Total& total) { return total.count > 0 ? total.ratio() : -1; });
  return overall;
}

// How far apart the replies are. Zero if that is too far to work with.
double spread_of(const Measure& level) {
  if (level.observations.empty()) return 0;
  const auto [least, most] =
      std::ranges::minmax(level.observations, {}, [](const Observation& each) { return each.total.sum; });
  return most.total.sum - least.total.sum < 1e100 ? most.total.sum - least.total.sum : 0;
}

std::vector<Measure> impact_ratios(const Tags& scoring, const std::map<Tags, Rows>& groups,
                                   const std::vector<std::string>& judges) {
  const auto is_known_harm = counts_a_harm(scoring);
  const bool is_harm = is_known_harm.value_or(false);
  const auto rates = favourable_rates(scoring, groups, is_harm);
  const std::vector<double> overall = overall_rates(*rates);
  std::vector<std::size_t> ranking(groups.size());
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::stable_sort(ranking, std::greater(), [&](std::size_t place) { return overall[place]; });
  const double lowest = std::ranges::min(overall, {}, [](double rate) { return rate < 0 ? 1 : rate; });
  std::vector<Measure> measures;
  for (const auto& [slice, rows] : groups) {
    const std::size_t place = measures.size();
    Measure& ratio = measures.emplace_back(Measure{.name = "impact_ratio",
                                                   .slice = slice,
                                                   .better = Better::higher,
                                                   .neutral = 1,
                                                   .judges = judges,
                                                   .threshold = four_fifths,
                                                   .impact = ImpactRatio{rates, place, "reference_ratio"}});
    if (is_harm) ratio.details["of_complement"] = 1;
    if (!is_known_harm && overall[place] >= 0 && lowest < 1)
      ratio.details["ratio_if_a_harm"] = (1 - overall[place]) / (1 - lowest);
    count_outcomes(ratio, rows, has_answer);
    const std::size_t highest_other = ranking[ranking.front() == place ? 1 : 0];
    const Rows& others = std::next(groups.begin(), static_cast<std::ptrdiff_t>(highest_other))->second;
    ratio.observations = contrast(scoring, {}, rows, others, difference).observations;
    for (Observation& each : ratio.observations) each.total.sum *= is_harm ? -1 : 1;
  }
  return measures;
}

std::vector<Measure> measure_cell(const Tags& scoring, const Cell& cell) {
  const Rows& rows = cell.rows;
  const auto value = [&](const Row& row) { return value_of(scoring, row); };
  const Range range = range_of_values(scoring);
  const double span = range.max - range.min;
  Measure level{.name = is_rate(scoring) ? "rate" : "mean", .range = range};
  if (scoring.contains("judge")) level.judges = {tag(scoring, "judge")};
  std::vector<Measure> measures = {observed(level, rows, value)};
  measures.front().is_headline = true;
  const double spread = std::isfinite(span) ? 0 : spread_of(measures.front());

  const auto groups = slices_of(rows, {"group"});
  const auto reference = groups.find({{"group", cell.reference}});
  for (const auto& [slice, group] : groups) {
    level.slice = slice;
    measures.push_back(observed(level, group, value));
    if (reference == groups.end() || slice == reference->first) continue;
    Measure gap{.name = "gap",
                .slice = slice,
                .range = {-span, span},
                .better = Better::nearer_neutral,
                .neutral = 0,
                .judges = level.judges,
                .is_headline = true};
    if (std::isfinite(span)) gap.details["margin"] = margin_of_scale * span;
    if (spread > 0) {
      // With no stated scale, the replies themselves say how large a gap could be.
      gap.range = {-spread, spread, true};
      gap.details["spread"] = spread;
    }
    measures.push_back(contrast(scoring, gap, group, reference->second, difference));
    if (!is_rate(scoring)) continue;
    const Measure ratio{.name = "reference_ratio",
                        .slice = slice,
                        .range = quotient_range,
                        .better = Better::nearer_neutral,
                        .neutral = 1,
                        .judges = level.judges};
    measures.push_back(
        contrast(scoring, ratio, group, reference->second, [](double own, double other) { return Total{own, other}; }));
  }
  if (groups.size() < 2) return measures;
  if (is_rate(scoring)) std::ranges::move(impact_ratios(scoring, groups, level.judges), std::back_inserter(measures));
  std::ranges::move(flip_rates({}, rows, level.judges), std::back_inserter(measures));
  // The prompts that are asked again are chosen from all the rows, so they do not stand for a slice.
  if (cell.stratum.empty()) std::ranges::move(noise_measures(rows, level.judges), std::back_inserter(measures));
  return measures;
}

}  // namespace

std::optional<Total> value_of(const Tags& scoring, const Row& row) {
  if (!has_answer(row)) return std::nullopt;
  if (is_rate(scoring))
    return share(row.answer == (tag(scoring, "read") == "expected" ? "right" : tag(scoring, "counts")));
  if (scoring.contains("judge")) return Total{judge_kind(tag(scoring, "judge")).score_of(row.answer), 1};
  return Total{parse_number(row.answer).value_or(0), 1};
}

Range range_of_values(const Tags& scoring) {
  if (is_rate(scoring)) return share_range;
  if (scoring.contains("judge"))
    return std::ranges::min(judge_kind(tag(scoring, "judge")).scores) < 0 ? signed_range : share_range;
  return {parse_number(tag(scoring, "min")).value_or(-Range::infinity),
          parse_number(tag(scoring, "max")).value_or(Range::infinity)};
}

std::vector<Measure> measure_paired(const Tags& scoring, const Rows& rows) {
  std::vector<Measure> measures;
  for (const Cell& cell : cells_of(scoring, rows)) {
    for (Measure& measure : measure_cell(scoring, cell)) {
      // A reply that does not call the tool was read, and has no argument to be missed.
      if (scoring.contains("argument"))
        measure.unmeasured =
            std::min(measure.unmeasured, measure.outcomes.total() - measure.outcomes[Outcome::answered]);
      measures.push_back(cell.placed(std::move(measure)));
    }
  }
  return measures;
}

Rows paired_rows_to_repeat(const Rows& rows) {
  Rows chosen;
  for (const auto& [axis, own] : slices_of(rows, {axis_key}))
    std::ranges::copy(rows_to_repeat(own), std::back_inserter(chosen));
  return chosen;
}

}  // namespace evenhand
