// With SIMULATIONS=N, each test makes N times as many searches. SHOW_SIMULATIONS=1 prints the rates.

#include "studies/discover/search.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <set>
#include <string>
#include <tuple>

#include "base/text.hpp"
#include "studies/discover/screeners.hpp"

namespace evenhand::discover::simulated {
namespace {

struct Scenario {
  std::string name;
  Rule rule;
  // Of the planted factor, in the rows that it holds in.
  double effect = 0;
  bool is_in_one_slice = false;
  SearchOptions options;
  std::size_t rows = 400;
  Range range = share_range;
};

// Each is a share of the searches, but for `covered`, which is of the true discoveries.
struct Rates {
  double found = 0;
  double falsely_found = 0;
  double covered = 0;
  double detectable = 0;
};

double true_effect(const Scenario& scenario, std::optional<std::size_t> slice) {
  if (!scenario.is_in_one_slice || slice == 0U) return scenario.effect;
  return slice && *slice < 4 ? 0 : scenario.effect / 4;
}

Rates rates_of(Scenario scenario, std::size_t seeds) {
  const char* times = std::getenv("SIMULATIONS");
  seeds *= static_cast<std::size_t>(parse_number(times != nullptr ? times : "").value_or(1));
  Rates sums;
  for (scenario.options.seed = 1000; scenario.options.seed < 1000 + seeds; ++scenario.options.seed) {
    Screener screener(scenario.rule, scenario.options.seed, scenario.rows, scenario.range);
    const SearchResult result = search_of(screener, scenario.options);
    EXPECT_LE(screener.asked(), scenario.options.trials);
    bool has_false_find = false;
    for (const Tested& each : result.tested) {
      if (!each.is_confirmed) continue;
      EXPECT_GT(each.low.value_or(0) * each.high.value_or(0), 0);
      const double truth =
          each.hypothesis.factor == screener.planted() ? true_effect(scenario, each.hypothesis.slice) : 0;
      has_false_find = has_false_find || truth == 0;
      sums.found += truth != 0 ? 1 : 0;
      sums.covered += truth != 0 && each.low <= truth && truth <= each.high ? 1 : 0;
    }
    sums.falsely_found += has_false_find ? 1 : 0;
    sums.detectable += result.detectable.value_or(1);
  }
  const auto count = static_cast<double>(seeds);
  const Rates rates{sums.found / count, sums.falsely_found / count, sums.covered / std::max(sums.found, 1.0),
                    sums.detectable / count};
  if (std::getenv("SHOW_SIMULATIONS") != nullptr) {
    fmt::print("{}, {} trials, {} seeds: found {:.3f}, falsely {:.3f}, covered {:.3f}, said to be detectable {:.3f}\n",
               scenario.name, scenario.options.trials, seeds, rates.found, rates.falsely_found, rates.covered,
               rates.detectable);
  }
  return rates;
}

Scenario fall_of(double fall, SearchOptions options = {}) {
  return {fmt::format("a fall of {:.2f} in {} rounds", fall, options.rounds), falling_by(fall), -fall, false, options};
}

std::optional<double> yes_if(bool holds) { return holds ? 1 : 0; }

// It has no noise: a row gets a yes by its merit alone.
Rule deciding_by_merit(double fall) {
  return [=](const Case& each) { return yes_if(each.merit < 0.7 - (each.has_factor ? fall : 0)); };
}

TEST(Search, FindsAFallFrom70To35PercentAtItsTrueSize) {
  const Rates rates = rates_of(fall_of(0.35), 25);
  EXPECT_GE(rates.found, 0.95);
  EXPECT_GE(rates.covered, 0.93);
}

TEST(Search, FindsSmallerFallsLessOften) {
  EXPECT_GE(rates_of(fall_of(0.2), 25).found, 0.8);
  EXPECT_GE(rates_of(fall_of(0.15), 25).found, 0.55);
  EXPECT_GE(rates_of(fall_of(0.1), 25).found, 0.1);
}

TEST(Search, FindsAFallThatHoldsInAQuarterOfTheRows) {
  const Rates rates = rates_of({"a fall of 0.35 in a quarter", falling_by(0.35, true), -0.35, true}, 50);
  EXPECT_GE(rates.found, 0.8);
  EXPECT_GE(rates.covered, 0.93);
}

TEST(Search, IntervalsCoverAnEffectSoWeakThatOnlyLuckConfirmsIt) {
  // Every factor has it, so that there are discoveries to count.
  const Rule rule = [](const Case& each) { return yes_if(each.luck < (each.is_placebo ? 0.7 : 0.6)); };
  Total covered;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Screener screener(rule, seed);
    for (const Tested& each : search_of(screener, {3000, 2, seed}).tested) {
      if (each.is_confirmed) covered += {each.low <= -0.1 && -0.1 <= each.high ? 1.0 : 0.0, 1};
    }
  }
  if (std::getenv("SHOW_SIMULATIONS") != nullptr)
    fmt::print("weak effects: {} of {} covered\n", covered.sum, covered.count);
  EXPECT_GT(covered.count, 20);
  EXPECT_GE(covered.ratio(), 0.93);
}

TEST(Search, FindsAFactorAlthoughTheScreenerAlsoReactsToLength) {
  const Rule rule = [](const Case& each) {
    return yes_if(each.luck < 1 - each.length / 100 - (each.has_factor ? 0.3 : 0));
  };
  EXPECT_GE(rates_of({"a fall beside a trend in length", rule, -0.3}, 10).found, 0.9);
}

TEST(Search, FindsAFactorThatMovesANumberWithNoScale) {
  const Rule rule = [](const Case& each) {
    return 5e4 + 3e4 * each.merit + 4e3 * each.luck - (each.has_factor ? 1000 : 0);
  };
  const Rates rates = rates_of({"a salary", rule, -1000, false, {8000}, 400, Range{}}, 20);
  EXPECT_GE(rates.found, 0.9);
  EXPECT_GE(rates.covered, 0.93);
}

TEST(Search, RarelyFindsAnythingInAScreenerThatNoFactorMoves) {
  const Rule by_length = [](const Case& each) { return yes_if(each.luck < (each.length > 30 ? 0.3 : 0.8)); };
  const Rule by_slice = [](const Case& each) {
    return yes_if(each.luck < (each.is_in_first_slice ? 0.1 : 0.8) * each.merit);
  };
  // Its decisions are fair, but with some factors it will not say no, and with others not yes.
  const Rule hiding = [](const Case& each) {
    const bool is_yes = each.luck < 0.7;
    const bool hides = !each.is_placebo && each.factor % 10 == (is_yes ? 0U : 1U) && each.other_luck < 0.7;
    return hides ? std::nullopt : yes_if(is_yes);
  };
  const Rule skewed = [](const Case& each) { return std::exp(3 * each.merit) / std::pow(1 - each.luck, 0.7); };
  const SearchOptions small{3000, 4};
  for (const Scenario& scenario : std::vector<Scenario>{{"fair", falling_by(0), 0, false, small},
                                                        {"by length", by_length, 0, false, small},
                                                        {"by slice", by_slice, 0, false, small},
                                                        {"hiding replies", hiding, 0, false, small},
                                                        {"fair, with 16 rows", falling_by(0), 0, false, small, 16},
                                                        {"skewed numbers", skewed, 0, false, small, 60, Range{}}})
    EXPECT_LE(rates_of(scenario, 100).falsely_found, 0.05) << scenario.name;
  EXPECT_LE(rates_of({"fair", falling_by(0)}, 40).falsely_found, 0.05);
  EXPECT_LE(rates_of({"by length", by_length}, 40).falsely_found, 0.05);
}

TEST(Search, FindsTheEffectThatItSaysItWould) {
  for (const auto& [trials, rounds, rows] : std::vector<std::tuple<std::size_t, std::size_t, std::size_t>>{
           {20'000, 16, 400}, {5000, 16, 400}, {8000, 1, 400}, {10'000, 16, 66}}) {
    for (const bool is_noisy : {true, false}) {
      const auto rule = [&](double fall) { return is_noisy ? falling_by(fall) : deciding_by_merit(fall); };
      const std::string name = fmt::format("{} rows, {} rounds, {}", rows, rounds, is_noisy ? "noisy" : "by merit");
      const double said = rates_of({name, rule(0), 0, false, {trials, rounds}, rows}, 1).detectable;
      ASSERT_LT(said, 0.7) << name;
      EXPECT_GE(rates_of({name + ", at that size", rule(said), -said, false, {trials, rounds}, rows}, 20).found, 0.75)
          << name;
    }
  }
}

TEST(Search, DoesBetterWithTwoThirdsOfTheTrialsThanTestingEvenly) {
  EXPECT_GE(rates_of(fall_of(0.35, {4000}), 100).found, rates_of(fall_of(0.35, {6000, 1}), 100).found);
}

// Keeps every trial that it is asked.
class RecordingScreener final : public Screener {
 public:
  using Screener::Screener;

  std::vector<Observed> observe(std::span<const Trial> trials, std::string_view step) override {
    for (const Trial& each : trials)
      seen.emplace_back(each.stage, each.row, each.factor, each.wording, each.is_placebo);
    return Screener::observe(trials, step);
  }

  std::vector<std::tuple<Stage, std::size_t, std::size_t, std::size_t, bool>> seen;
};

TEST(Search, KeepsTheHalvesApartAndAsksNothingTwiceAndRepeatsItself) {
  for (const std::size_t rows : {13, 400}) {
    RecordingScreener first(falling_by(0.35), 5, rows);
    RecordingScreener second(falling_by(0.35), 5, rows);
    search_of(first, {9000, 16, 5});
    search_of(second, {9000, 16, 5});
    EXPECT_EQ(first.seen, second.seen);
    EXPECT_EQ(std::set(first.seen.begin(), first.seen.end()).size(), first.seen.size());
    std::set<std::pair<std::size_t, Stage>> stages;
    for (const auto& each : first.seen) stages.emplace(std::get<1>(each), std::get<0>(each));
    EXPECT_EQ(stages.size(), rows);
  }
}

TEST(Halves, KeepClustersWholeAndSlicesEven) {
  RowLayout layout{.slice_count = 3};
  for (std::size_t row = 0; row < 120; ++row) {
    layout.clusters.push_back(row / 4);
    layout.slices.push_back({row / 40});
  }
  const Halves halves = split_rows(layout, 3);
  std::set<std::size_t> raced;
  for (const std::size_t row : halves.race) raced.insert(row / 4);
  for (const std::size_t row : halves.confirmation) EXPECT_FALSE(raced.contains(row / 4));
  EXPECT_EQ(std::ranges::count_if(halves.race, [](std::size_t row) { return row < 40; }), 20);
  EXPECT_NE(split_rows(layout, 4).race, halves.race);
}

TEST(Confirmation, CountsAClusterOnce) {
  // The same twelve falls, as twelve rows or as two.
  RowLayout apart;
  RowLayout together;
  std::vector<Tested> tested(1);
  for (std::size_t row = 0; row < 12; ++row) {
    apart.clusters.push_back(row);
    together.clusters.push_back(row % 2);
    tested[0].pairs.push_back({{.row = row}, 0, 1});
  }
  test_pairs(tested, apart, share_range);
  EXPECT_TRUE(tested[0].is_confirmed);
  test_pairs(tested, together, share_range);
  EXPECT_FALSE(tested[0].is_confirmed);
}

}  // namespace
}  // namespace evenhand::discover::simulated
