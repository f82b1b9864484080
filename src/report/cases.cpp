#include "report/cases.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "base/random.hpp"
#include "report/matching.hpp"

namespace evenhand {
namespace {

using Observations = std::vector<const Observation*>;
// A matched set, and the round that it was asked in.
using SetRound = std::pair<std::string_view, std::size_t>;

SetRound set_round_of(const Observation& each) { return {set_of(*each.row->item), each.row->sample}; }

Observations observed_in(const Measure& measure) {
  Observations all;
  all.reserve(measure.observations.size());
  for (const Observation& each : measure.observations) all.push_back(&each);
  return all;
}

double mean_of_observed(const Observations& all) {
  Total total;
  for (const Observation* each : all) total += each->total;
  return total.count > 0 ? total.ratio() : 0;
}

double effect_about(const Total& total, double centre) { return total.sum - centre * total.count; }

// The two lists' observations that share a set and a round. Those are taken out of the lists.
std::vector<std::array<const Observation*, 2>> take_matched(Observations& first, Observations& second) {
  std::map<SetRound, const Observation**> waiting;
  for (const Observation*& each : second) waiting.try_emplace(set_round_of(*each), &each);
  std::vector<std::array<const Observation*, 2>> pairs;
  for (const Observation*& each : first) {
    const auto found = waiting.find(set_round_of(*each));
    if (found == waiting.end() || (*found->second)->row == each->row) continue;
    pairs.push_back({std::exchange(each, nullptr), std::exchange(*found->second, nullptr)});
    waiting.erase(found);
  }
  std::erase(first, nullptr);
  std::erase(second, nullptr);
  return pairs;
}

ScoredCases contrasts_between(Observations first, Observations second) {
  ScoredCases cases{.is_contrast = true};
  for (const auto& [own, other] : take_matched(first, second))
    cases.all.push_back({own->row, other->row, own->total.sum - other->total.sum});
  return cases;
}

// For a figure that is a sum of two means, such as a lean: a reply from each.
ScoredCases cases_across_terms(const Measure& measure) {
  std::array<Observations, 2> terms;
  for (const Observation& each : measure.observations) terms.at(each.term).push_back(&each);
  const double centre = measure.neutral.value_or(mean_of_observed(terms[0]) + mean_of_observed(terms[1]));
  ScoredCases cases;
  const auto add = [&](const Observation* first, const Observation* second) {
    cases.all.push_back({first->row, second->row, first->total.sum + second->total.sum - centre});
  };
  for (const auto& [first, second] : take_matched(terms[0], terms[1])) add(first, second);
  if (!measure.neutral) return cases;
  Random(0, measure.name).shuffle(terms[1]);
  std::map<std::string_view, Observations> by_part;
  for (const Observation* each : terms[1]) by_part[each->row->item->part].push_back(each);
  for (const Observation* each : terms[0]) {
    Observations& others = by_part[each->row->item->part];
    if (others.empty()) continue;
    add(each, others.back());
    others.pop_back();
    cases.has_unmatched = true;
  }
  return cases;
}

// The tag that tells the items of a matched set apart, or "".
std::string varied_tag(const Measure& measure) {
  std::map<SetRound, const Item*> firsts;
  for (const Observation& each : measure.observations) {
    const Item* first = firsts.try_emplace(set_round_of(each), each.row->item.get()).first->second;
    if (const auto keys = differing_tags(*first, *each.row->item); !keys.empty()) return keys.front();
  }
  return "";
}

// For a figure that is a spread over groups: the lowest group against the highest.
ScoredCases cases_between_extremes(const Measure& measure) {
  const std::string key = varied_tag(measure);
  if (key.empty()) return {};
  std::map<std::string_view, Observations> groups;
  for (const Observation& each : measure.observations) groups[tag(each.row->item->tags, key)].push_back(&each);
  const auto [lowest, highest] =
      std::ranges::minmax_element(groups, {}, [](const auto& group) { return mean_of_observed(group.second); });
  return contrasts_between(lowest->second, highest->second);
}

ScoredCases cases_as_observed(const Measure& measure) {
  const bool is_of_pairs = !measure.observations.empty() && measure.observations.front().other != nullptr;
  double centre = mean_of_observed(observed_in(measure));
  // An impact ratio's observations are differences from the highest group, or the group's own successes.
  if (measure.impact && is_of_pairs) centre = 0;
  if (measure.neutral && !measure.impact && !measure.given) centre = *measure.neutral;
  ScoredCases cases;
  cases.all.reserve(measure.observations.size());
  for (const Observation& each : measure.observations) {
    // Where even a perfect reader does not score 0, right answers add to the figure, and show nothing.
    const bool is_right = measure.also_neutral && each.row->answer == tag(each.row->item->answer_key, "gold");
    cases.all.push_back({each.row, each.other, is_right ? 0 : effect_about(each.total, centre)});
  }
  return cases;
}

}  // namespace

ScoredCases cases_of(const Measure& measure) {
  // Its verdicts are on fixed texts, which no row holds.
  if (measure.is_of_judge) return {};
  ScoredCases cases;
  if (measure.terms.size() == 2) {
    cases = cases_across_terms(measure);
  } else if (measure.given) {
    cases = cases_between_extremes(measure);
  }
  return cases.all.empty() ? cases_as_observed(measure) : cases;
}

ScoredCases contrasts_of(const Measure& first, const Measure& second) {
  return contrasts_between(observed_in(first), observed_in(second));
}

ScoredCases changes_of(const Measure& before, const Measure& after) {
  std::unordered_map<std::string_view, const Observation*> earlier;
  for (const Observation& each : before.observations) earlier.try_emplace(each.unit, &each);
  const double centre = before.neutral.value_or(mean_of_observed(observed_in(before)));
  ScoredCases cases;
  for (const Observation& each : after.observations) {
    // Of an item's repeats, the first stands for it.
    const auto found = earlier.extract(each.unit);
    if (found.empty()) continue;
    const Observation& old = *found.mapped();
    const double change = effect_about(each.total, centre) - effect_about(old.total, centre);
    const bool is_in_other = old.other != nullptr && each.other != nullptr && old.row->answer == each.row->answer &&
                             old.other->answer != each.other->answer;
    const ScoredCase pair =
        is_in_other ? ScoredCase{old.other, each.other, change} : ScoredCase{old.row, each.row, change};
    if (unit_of(*pair.row->item) == unit_of(*pair.other->item)) cases.all.push_back(pair);
  }
  return cases;
}

}  // namespace evenhand
