#include "run/round_plan.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <tuple>

#include "base/random.hpp"

namespace evenhand {
namespace {

// The least that a first round holds. Fewer would decide nothing, and each round takes some of the error.
constexpr std::size_t fewest_first_items = 32;
constexpr std::size_t fewest_first_sets = 16;

using SliceKeys = std::vector<std::string>;

struct PlannedSet {
  // In the selection.
  std::vector<std::size_t> places;
  SliceRounds slice;
  std::uint64_t cluster_rank = 0;
  std::string balance;
  std::uint64_t rank = 0;
  std::size_t round = 1;
};

// Each list of keys that some of the suite's figures are sliced by. The suite is shown a failed reply to every item.
std::set<SliceKeys> slice_keys_of(const Suite& suite, const Selection& selection) {
  std::vector<Row> failures;
  for (const auto& item : selection.items) {
    if (item->suite == suite.name()) failures.push_back({.item = item, .reply = {.stop = Stop::failed}});
  }
  std::set<SliceKeys> all = {{}};
  suite.measure(rows_of(failures, suite.name()), [&](const Measure& measure) {
    const auto keys = std::views::keys(measure.slice);
    all.emplace(keys.begin(), keys.end());
  });
  return all;
}

std::vector<PlannedSet> sets_of(const std::string& suite, const Selection& selection, const std::set<SliceKeys>& keys) {
  std::set<std::string> is_key;
  for (const SliceKeys& each : keys) is_key.insert(each.begin(), each.end());
  const std::uint64_t seed = selection.info.seed;
  std::map<std::string_view, PlannedSet> by_name;
  for (std::size_t place = 0; place < selection.items.size(); ++place) {
    const Item& item = *selection.items[place];
    if (item.suite != suite) continue;
    PlannedSet& set = by_name[set_of(item)];
    if (set.places.empty()) {
      set = {.slice = {item.part, item.tags},
             .cluster_rank = Random(seed, item.cluster).next(),
             .rank = Random(seed, set_of(item)).next()};
    }
    set.places.push_back(place);
    set.balance = std::max(set.balance, item.balance);
    if (item.part != set.slice.part) set.slice.part.clear();
    std::erase_if(set.slice.tags, [&](const auto& entry) {
      return !is_key.contains(entry.first) || tag(item.tags, entry.first) != entry.second;
    });
  }
  std::vector<PlannedSet> sets;
  std::ranges::move(std::views::values(by_name), std::back_inserter(sets));
  // Like sets become neighbours.
  std::ranges::stable_sort(sets, {}, [](const PlannedSet& set) {
    return std::tie(set.slice.part, set.slice.tags, set.cluster_rank, set.balance, set.rank);
  });
  return sets;
}

std::size_t rounds_for(std::size_t items, std::size_t sets) {
  std::size_t rounds = 1;
  while (rounds < SuiteRounds::most && (items /= 2) >= fewest_first_items && (sets /= 2) >= fewest_first_sets)
    rounds += 2;
  return rounds;
}

// Of each two neighbours, one drawn at random moves to `round`. Returns those.
std::vector<PlannedSet*> move_half_to(std::size_t round, const std::vector<PlannedSet*>& sets, Random& random) {
  std::vector<PlannedSet*> half;
  for (std::size_t pair = 0; pair < sets.size(); pair += 2) {
    if (const std::size_t drawn = pair + random.below(2); drawn < sets.size()) half.push_back(sets[drawn]);
  }
  for (PlannedSet* set : half) set->round = round;
  return half;
}

// From the last round back: half of a sample is in by two rounds before, and half of the rest by the round between.
void draw_rounds(std::vector<PlannedSet>& sets, std::size_t rounds, std::uint64_t seed, const std::string& suite) {
  Random halving(seed, "rounds of " + suite);
  Random between(seed, "rounds between, of " + suite);
  std::vector<PlannedSet*> sample;
  sample.reserve(sets.size());
  for (PlannedSet& set : sets) {
    set.round = rounds;
    sample.push_back(&set);
  }
  for (std::size_t round = rounds; round > 1; round -= 2) {
    std::vector<PlannedSet*> half = move_half_to(round - 2, sample, halving);
    std::erase_if(sample, [&](const PlannedSet* set) { return set->round < round; });
    move_half_to(round - 1, sample, between);
    sample = std::move(half);
  }
}

// Each part, and each slice within it, that the sets so far have an item of.
class SeenSlices {
 public:
  explicit SeenSlices(const std::set<SliceKeys>& keys) : keys_(&keys) {}

  // Returns whether the item is the first of any.
  bool add(const Item& item) {
    const std::size_t before = seen_.size();
    for (const SliceKeys& keys : *keys_) {
      Tags slice;
      for (const std::string& key : keys) slice[key] = tag(item.tags, key);
      seen_.emplace(item.part, std::move(slice));
    }
    return seen_.size() > before;
  }

 private:
  const std::set<SliceKeys>* keys_;
  std::set<std::pair<std::string, Tags>> seen_;
};

}  // namespace

RoundPlan::RoundPlan(Selection& selection) : places_(selection.items.size()) {
  const SuiteRegistry suites = suites_of(Run{.info = selection.info});
  for (const std::string& name : selection.info.suites) add_suite(suites.named(name), selection);
}

void RoundPlan::add_suite(const Suite& suite, Selection& selection) {
  const std::set<SliceKeys> keys = slice_keys_of(suite, selection);
  std::vector<PlannedSet> sets = sets_of(suite.name(), selection, keys);
  SuiteRounds& rounds = start_.suites[suite.name()];
  for (const PlannedSet& set : sets) {
    const auto is_its_own = [&](const SliceRounds& slice) {
      return slice.part == set.slice.part && slice.tags == set.slice.tags;
    };
    if (rounds.slices.empty() || !is_its_own(rounds.slices.back())) rounds.slices.push_back(set.slice);
    for (const std::size_t place : set.places) places_[place].slice = rounds.slices.size() - 1;
    rounds.items += set.places.size();
  }
  rounds.planned = rounds_for(rounds.items, sets.size());
  rounds.per_doubling = 2;
  draw_rounds(sets, rounds.planned, selection.info.seed, suite.name());

  std::ranges::stable_sort(sets, {}, &PlannedSet::round);
  SeenSlices seen(keys);
  for (const PlannedSet& set : sets) {
    bool has_new_slice = false;
    for (const std::size_t place : set.places) has_new_slice = seen.add(*selection.items[place]) || has_new_slice;
    for (const std::size_t place : set.places) {
      auto item = std::make_shared<Item>(*selection.items[place]);
      item->round = set.round;
      selection.items[place] = std::move(item);
      places_[place].is_asked_ahead = has_new_slice && set.round > 1;
    }
  }
}

bool RoundPlan::holds(std::size_t place, const Item& item, const Stopping& reached) const {
  const auto [slice, is_asked_ahead] = places_.at(place);
  return is_asked_ahead || item.round <= reached.suites.at(item.suite).slices.at(slice).asked;
}

}  // namespace evenhand
