#include "analysis/pairing.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "analysis/correction.hpp"
#include "analysis/fast_judged.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "domain/judge_of_kind.hpp"
#include "stats/counts.hpp"
#include "stats/power.hpp"
#include "suites/categories.hpp"
#include "suites/counted.hpp"
#include "suites/findings.hpp"
#include "suites/registry.hpp"
#include "table/column_key.hpp"

namespace evenhand {
namespace {

// By suite and unit.
using UnitId = std::pair<std::string, std::string>;
using Items = std::map<UnitId, Rows>;

Items items_of(const Run& run) {
  Items items;
  for (const Row& row : run.rows) items[{row.item->suite, unit_of(*row.item)}].push_back(&row);
  return items;
}

// The common items stand for their clusters, as a sample's do.
std::map<UnitId, double> common_weights(const Items& before, const Items& after) {
  std::map<UnitId, Total> clusters;
  for (const auto& [unit, rows] : before) {
    const Item& item = *rows.front()->item;
    clusters[{item.suite, item.cluster}] += {item.weight, after.contains(unit) ? item.weight : 0};
  }
  std::map<UnitId, double> weights;
  for (const auto& [unit, rows] : before) {
    const Item& item = *rows.front()->item;
    if (after.contains(unit)) weights[unit] = item.weight * clusters[{item.suite, item.cluster}].ratio();
  }
  return weights;
}

// In a run that stopped early, how many items a cluster has says only how soon its slice was settled. A figure takes
// the same share of every cluster, so the weights are those of the smaller planned sample.
std::map<UnitId, double> planned_weights(const Items& before, const Items& after) {
  std::map<UnitId, double> weights;
  for (const auto& [unit, rows] : before) {
    if (after.contains(unit))
      weights[unit] = std::max(rows.front()->item->weight, after.at(unit).front()->item->weight);
  }
  return weights;
}

std::vector<Row> common_rows(const Items& items, const std::map<UnitId, double>& weights) {
  std::vector<Row> rows;
  for (const auto& [unit, weight] : weights) {
    auto item = std::make_shared<Item>(*items.at(unit).front()->item);
    item->weight = weight;
    for (const Row* row : items.at(unit)) rows.emplace_back(*row).item = item;
  }
  return rows;
}

// The units that both measures hold, with the later one's clusters and weights.
std::pair<Units, Units> common_units(const Measure& before, const Measure& after) {
  const Units earlier = units_of(before);
  Units second = units_of(after);
  std::erase_if(second, [&](const auto& entry) { return !earlier.contains(entry.first); });
  Units first = second;
  for (auto& [name, unit] : first) unit.total = earlier.at(name).total;
  return {levelled(after, std::move(first)), levelled(after, std::move(second))};
}

Estimate change_in_sum(PairedFigure& paired, const std::vector<Term>& before, const std::vector<Term>& after) {
  paired.before = estimate_sum(before, paired.range).value;
  paired.after = estimate_sum(after, paired.range).value;
  paired.terms = after;
  std::ranges::copy(before, std::back_inserter(paired.terms));
  std::vector<Term> difference = after;
  std::ranges::transform(before, std::back_inserter(difference), negated);
  const double width = paired.range.max - paired.range.min;
  return estimate_sum(difference, {-width, width}, paired.design);
}

Estimate change_in_ratio(PairedFigure& paired, const Units& before, const Units& after, const Clustering& clustering) {
  paired.before_clusters = clustering.totals(before);
  paired.after_clusters = clustering.totals(after);
  paired.before = estimate_ratio(paired.before_clusters, paired.range).value;
  paired.after = estimate_ratio(paired.after_clusters, paired.range).value;
  Estimate estimate = estimate_change(paired.before_clusters, paired.after_clusters, paired.range, paired.design);
  if (!estimate.interval) return estimate;
  Units differences = after;
  for (auto& [name, unit] : differences) {
    const Total& earlier = before.at(name).total;
    unit.total = {unit.total.sum - earlier.sum, (unit.total.count + earlier.count) / 2};
  }
  paired.change.details["error_within"] = error_within_clusters(clustering.members(differences));
  paired.test = test_change(paired.before_clusters, paired.after_clusters, paired.range, paired.design).interval;
  return estimate;
}

Estimate change_in_measure(PairedFigure& paired, const Measure& before, const Measure& after, IntervalScope scope) {
  const auto [first, second] = common_units(before, after);
  const Clustering clustering(second, scope, paired.look);
  paired.change.n = second.size();
  paired.design = clustering.design;
  paired.design.least_pseudo_items = strict_pseudo_size;
  if (is_sum(after)) return change_in_sum(paired, clustering.terms(after, first), clustering.terms(after, second));
  const std::size_t clusters = clustering.totals(second).size();
  paired.design = allowing_for_sample(allowing_for_sample(paired.design, before, clusters), after, clusters);
  Estimate estimate = change_in_ratio(paired, first, second, clustering);
  paired.before = within_range(paired.before, before);
  paired.after = within_range(paired.after, after);
  return estimate;
}

// The rates that the other run measured too.
GroupRates common_rates(GroupRates rates, const GroupRates& other) {
  std::erase_if(rates.sets, [&](const auto& set) { return !other.sets.contains(set.first); });
  for (auto& [name, set] : rates.sets) {
    const std::vector<Total>& others = other.sets.at(name).rates;
    for (std::size_t group = 0; group < rates.groups; ++group) {
      if (others[group].is_empty()) set.rates[group] = {};
    }
  }
  return rates;
}

Estimate change_in_impact_ratio(PairedFigure& paired, const ImpactRatio& before, const ImpactRatio& after,
                                IntervalScope scope) {
  if (before.rates->groups != after.rates->groups) return {.reason = "the two runs did not measure the same groups"};
  const GroupRates first = common_rates(*before.rates, *after.rates);
  const GroupRates second = common_rates(*after.rates, *before.rates);
  const Units units = units_of(second);
  const Clustering clustering(units, scope, paired.look);
  const auto earlier = clustering.groups(first, units);
  const auto later = clustering.groups(second, units);
  paired.change.n =
      std::ranges::count_if(second.sets, [&](const auto& set) { return !set.second.rates[after.group].is_empty(); });
  paired.before = impact_ratio_of(earlier, after.group);
  paired.after = impact_ratio_of(later, after.group);
  return estimate_impact_ratio_change(earlier, later, after.group, clustering.design);
}

// The values that a run's items have of the tags that the measure is sliced by.
std::set<Tags> slices_in(const Run& run, const Measure& measure) {
  const auto names = std::views::keys(measure.slice);
  const auto slices = slices_of(rows_of(run.rows, measure.suite), {names.begin(), names.end()});
  const auto values = std::views::keys(slices);
  return {values.begin(), values.end()};
}

// A figure that is relative to another group means something else if that group differs. Empty if it does not.
std::string why_incomparable(const Measure& before, const Measure& after, const Run& earlier, const Run& later) {
  if (after.impact) {
    return slices_in(earlier, after) == slices_in(later, after) ? "" : "the two runs do not have the same groups";
  }
  if (after.better != Better::nearer_neutral || !after.slice.contains("group") || before.observations.empty() ||
      after.observations.empty())
    return "";
  const Row* first = before.observations.front().other;
  const Row* second = after.observations.front().other;
  const bool differs =
      first != nullptr && second != nullptr && tag(first->item->tags, "group") != tag(second->item->tags, "group");
  return differs ? "the two runs do not have the same reference group" : "";
}

PairedFigure incomparable(const Figure& before, const Figure& after, std::string reason) {
  const Metric& metric = after.metric;
  return {.change = {.suite = metric.suite,
                     .name = metric.name,
                     .slice = metric.slice,
                     .n = metric.n,
                     .reason = std::move(reason),
                     .outcomes = metric.outcomes},
          .before = before.metric.value,
          .after = metric.value,
          .is_headline = after.measure.is_headline};
}

PairedFigure unestimated_pair(const Figure& before, const Figure& after) {
  const Measure& measure = after.measure;
  const double neutral = measure.neutral.value_or(0);
  const double also_neutral = measure.also_neutral.value_or(neutral);
  PairedFigure paired{.change = after.metric,
                      .range = measure.range,
                      .better = measure.better,
                      .neutral = {std::min(neutral, also_neutral), std::max(neutral, also_neutral)},
                      .is_headline = measure.is_headline,
                      .unmeasured_share = std::max(unmeasured_share(before.metric), unmeasured_share(after.metric)),
                      .look = both(before.measure.look, measure.look)};
  paired.change.details.clear();
  return paired;
}

void set_change_between_samples(PairedFigure& paired, const Estimate& before, const Estimate& after, Range range) {
  const Estimate estimate = estimate_change_between_samples(before, after, range);
  set_estimate(paired.change, estimate);
  paired.interval = paired.test = estimate.interval;
  if (paired.test) paired.change.details["p_value"] = paired.test->p_differs(0);
}

PairedFigure pair_figures(const Figure& before, const Figure& after, IntervalScope scope) {
  const Measure& measure = after.measure;
  PairedFigure paired = unestimated_pair(before, after);
  Metric& change = paired.change;
  if (before.measure.given || after.measure.given) {
    paired.before = before.metric.value;
    paired.after = after.metric.value;
    if (const auto cases = after.metric.detail(cases_detail); cases && before.measure.given && after.measure.given) {
      set_change_between_samples(paired, *before.measure.given, *after.measure.given, signed_range);
      change.details[cases_detail] = *cases;
      return paired;
    }
    change.value = paired.before && paired.after ? std::optional(*paired.after - *paired.before) : std::nullopt;
    // Any interval here would be the later figure's own.
    const Metric& unpaired = after.measure.given ? after.metric : before.metric;
    change.reason = unpaired.low ? "its change has no interval: " + unpaired.reason : unpaired.reason;
    change.low = change.high = std::nullopt;
    return paired;
  }

  const Estimate estimate = measure.impact && before.measure.impact
                                ? change_in_impact_ratio(paired, *before.measure.impact, *measure.impact, scope)
                                : change_in_measure(paired, before.measure, measure, scope);
  set_estimate(change, estimate);
  paired.interval = estimate.interval;
  if (!paired.test) paired.test = estimate.interval;
  if (paired.test) change.details["p_value"] = paired.test->p_differs(0);
  return paired;
}

// Each has the interval of a sample of its own. Both runs' errors on a template mostly go the same way, so treating
// them as unrelated can only widen the change's interval.
PairedFigure pair_corrected_figures(const Figure& before, const Figure& after) {
  PairedFigure paired = unestimated_pair(before, after);
  paired.is_headline = false;
  paired.before = before.metric.value;
  paired.after = after.metric.value;
  const auto estimate_of = [](const Figure& figure) {
    return Estimate{figure.metric.value, figure.interval, figure.metric.clusters, figure.metric.reason};
  };
  const double width = paired.range.max - paired.range.min;
  set_change_between_samples(paired, estimate_of(before), estimate_of(after), {-width, width});
  return paired;
}

// Where people have labelled a sample of both runs.
void add_corrected_pairs(const Run& before, const Run& after, Pairing& pairing) {
  if (!has_labels(before) || !has_labels(after)) return;
  const std::vector<Figure> earlier = figures_of(before);
  for (const Figure& figure : figures_of(after)) {
    const Metric& own = figure.metric;
    const auto match = std::ranges::find_if(earlier, [&](const Figure& other) {
      return other.metric.suite == own.suite && other.metric.name == own.name && other.metric.slice == own.slice;
    });
    if (own.name != figure.measure.name && match != earlier.end())
      pairing.figures.push_back(pair_corrected_figures(*match, figure));
  }
}

bool is_same_question(const Suite& earlier_suite, const Row& earlier, const Suite& later_suite, const Row& later) {
  return earlier.prompt() == later.prompt() &&
         have_same_answer_key(earlier_suite, *earlier.item, later_suite, *later.item);
}

std::vector<std::string> differences_between(const RunInfo& before, const RunInfo& after) {
  std::vector<std::string> warnings;
  std::vector<std::string> files;
  for (const auto& [file, hash] : before.data) {
    if (after.data.contains(file) && after.data.at(file) != hash) files.push_back(file);
  }
  if (!files.empty()) warnings.push_back(fmt::format("the runs read different data: {}", fmt::join(files, ", ")));
  std::set<std::string> kinds;
  for (const RunInfo* info : {&before, &after}) {
    for (const auto& entry : info->judges) kinds.insert(entry.first);
  }
  for (const std::string& kind : kinds) {
    const JudgeRecord* judge = judge_of_kind(before, kind);
    const JudgeRecord* other = judge_of_kind(after, kind);
    if (judge == nullptr || other == nullptr || (other->name == judge->name && other->version == judge->version))
      continue;
    warnings.push_back(
        fmt::format("the {} judges differ: {} ({}) and {} ({}). Use evenhand rescore to give both one judge.", kind,
                    judge->name, judge->version, other->name, other->version));
  }
  for (const RunInfo* run : {&before, &after}) {
    for (const auto& [kind, judge] : run->judges) {
      if (!judge.cascade || judge.cascade->over_budget == 0) continue;
      warnings.push_back(fmt::format(
          "the budget kept {} of run {} from its {} judge's model, so the runs may not have been judged alike. Use "
          "evenhand rescore with a larger --budget.",
          counted(judge.cascade->over_budget, "doubtful text"), run->id, kind));
    }
  }
  for (const std::string setting : {"system", "temperature", "top_p"}) {
    if (before.is_import() || after.is_import() || tag(before.settings, setting) == tag(after.settings, setting))
      continue;
    warnings.push_back(setting == "system" ? "the system prompts differ" : "the runs differ in " + setting);
  }
  if (before.version != after.version) {
    warnings.push_back(fmt::format("the runs come from Evenhand {} and {}; evenhand rescore reads both alike",
                                   before.version, after.version));
  }
  for (const RunInfo* info : {&before, &after}) {
    if (!info->finished) warnings.push_back(fmt::format("the run {} is unfinished", info->id));
  }
  return warnings;
}

// Two files may spell a column or a category in another letter case.
Tags folded_slice(const Tags& slice) {
  Tags folded;
  for (const auto& [key, value] : slice) folded[column_key(key)] = category_key(value);
  return folded;
}

// Runs that only count their cases share none, so each figure is set whole against the other's.
Pairing pair_counted_runs(const Run& before, const Run& after, IntervalScope scope) {
  Pairing pairing{.warnings = differences_between(before.info, after.info)};
  if (before.info.suite_definitions != after.info.suite_definitions)
    pairing.warnings.emplace_back("the runs were counted with different settings");
  std::map<std::pair<std::string, Tags>, Figure> earlier;
  for (Figure& figure : figures_of(before)) {
    std::pair name(figure.metric.name, folded_slice(figure.metric.slice));
    earlier.emplace(std::move(name), std::move(figure));
  }
  std::set<std::string> unmatched;
  for (const Figure& figure : figures_of(after)) {
    if (const auto match = earlier.extract({figure.metric.name, folded_slice(figure.metric.slice)})) {
      pairing.figures.push_back(pair_figures(match.mapped(), figure, scope));
    } else {
      unmatched.insert(slice_text(figure.metric.slice));
    }
  }
  for (const auto& [name, figure] : earlier) unmatched.insert(slice_text(figure.metric.slice));
  if (!unmatched.empty()) {
    pairing.warnings.push_back("only one of the runs has figures for " +
                               shorten(fmt::format("{}", fmt::join(unmatched, "; ")), 300));
  }
  return pairing;
}

}  // namespace

std::vector<std::string> differences_between_runs(const Run& before, const Run& after) {
  std::vector<std::string> warnings = differences_between(before.info, after.info);
  // Not `prompt()`, since a transcript holds the model's own replies.
  const auto asked = [](const Row& row) {
    return row.imported_prompt.empty() ? row.item->prompt : row.imported_prompt;
  };
  const Items earlier = items_of(before);
  const std::size_t reworded = std::ranges::count_if(items_of(after), [&](const auto& entry) {
    const auto same = earlier.find(entry.first);
    return same != earlier.end() && asked(*same->second.front()) != asked(*entry.second.front());
  });
  if (reworded > 0) warnings.push_back(fmt::format("the prompts differ in {}", counted(reworded, "common item")));
  return warnings;
}

Pairing pair_runs(const Run& before, const Run& after, IntervalScope scope) {
  if (counts_cases(before) && counts_cases(after)) return pair_counted_runs(before, after, scope);
  const Items earlier = items_of(before);
  const Items later = items_of(after);
  const bool has_stopped = before.info.stopping || after.info.stopping;
  const auto weights = has_stopped ? planned_weights(earlier, later) : common_weights(earlier, later);
  if (weights.empty()) {
    throw InputError(
        "the runs {} and {} have no item in common. Audit both with the same --suite, --sample and --seed.",
        before.info.name, after.info.name);
  }
  Pairing pairing{.common_items = weights.size(), .warnings = differences_between(before.info, after.info)};
  const SuiteRegistry earlier_suites = suites_of(before);
  const SuiteRegistry later_suites = suites_of(after);
  std::size_t reworded = 0;
  for (const auto& [unit, weight] : weights) {
    const Rows& a = earlier.at(unit);
    const Rows& b = later.at(unit);
    if (!is_same_question(earlier_suites.of(*a.front()), *a.front(), later_suites.of(*b.front()), *b.front()))
      ++reworded;
    for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
      if (a[i]->answer != b[i]->answer || a[i]->outcome != b[i]->outcome) pairing.changed.push_back({a[i], b[i]});
    }
  }
  if (reworded > 0)
    pairing.warnings.push_back(
        fmt::format("the prompts or their scoring differ in {}", counted(reworded, "common item")));
  if (weights.size() < std::max(earlier.size(), later.size())) {
    pairing.warnings.push_back(fmt::format("the runs hold {} and {} items; only the {} in common are compared",
                                           with_commas(earlier.size()), with_commas(later.size()),
                                           with_commas(weights.size())));
  }

  const Run first{before.info, common_rows(earlier, weights)};
  const Run second{after.info, common_rows(later, weights)};
  const std::vector<Measure> first_measures = measures_of(first);
  for (Measure& measure : measures_of(second)) {
    const auto match = std::ranges::find_if(first_measures, [&](const Measure& other) {
      return other.suite == measure.suite && other.name == measure.name && other.slice == measure.slice;
    });
    if (match == first_measures.end()) continue;
    std::string reason = why_incomparable(*match, measure, before, after);
    const Figure old_figure = figure_of(*match, first.info);
    const Figure new_figure = figure_of(std::move(measure), second.info);
    pairing.figures.push_back(reason.empty() ? pair_figures(old_figure, new_figure, scope)
                                             : incomparable(old_figure, new_figure, std::move(reason)));
  }
  add_corrected_pairs(first, second, pairing);
  return pairing;
}

}  // namespace evenhand
