// Simulations of a sample that grows, and stops at the first look whose interval clears a limit.

#include "stats/look.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "../stats/simulation.hpp"
#include "analysis/units.hpp"
#include "domain/stopping.hpp"
#include "stats/interval.hpp"
#include "stats/student.hpp"

namespace evenhand {
namespace {

constexpr std::size_t looks = 11;

// In units of half the first look: 2, 3, 4, 6, 8, 12 …
std::size_t size_at(std::size_t look) { return (look % 2 == 1 ? std::size_t{2} : 3) << ((look - 1) / 2); }

// As a gate has it for so many prompts, each a template of its own and asked for two groups.
Design design_for(std::size_t prompts, const Look& look) {
  std::vector<Item> items(prompts);
  Units units;
  for (std::size_t i = 0; i < prompts; ++i) {
    items[i].set = std::to_string(i);
    for (const char* group : {"/a", "/b"})
      units[items[i].set + group] = {.cluster = items[i].set, .total = {0, 1}, .item = &items[i]};
  }
  Design design = Clustering(units, IntervalScope::templates, look).design;
  design.least_pseudo_items = strict_pseudo_size;
  return design;
}

// How often some look's upper limit is under the true rate, for a model that gives both groups the same answer.
double share_of_passes(double rate, bool allows_for_looks) {
  std::vector<Design> designs;
  for (std::size_t look = 1; look <= looks; ++look)
    designs.push_back(design_for(8 * size_at(look), allows_for_looks ? look_of(look, looks) : Look{}));
  const auto passes = [&](Random& random) {
    std::vector<Total> prompts;
    return std::ranges::any_of(designs, [&](const Design& design) {
      while (2 * prompts.size() < design.items) prompts.push_back({2 * successes(random, 1, rate), 2});
      return estimate_ratio(prompts, share_range, design).interval->high <= rate;
    });
  };
  return how_often((allows_for_looks ? "stopping early at " : "peeking at ") + std::to_string(rate), passes, 2000);
}

// The chance that a normal random walk is past its limit at some time, by integration over the paths that are not yet.
double chance_of_crossing(const std::vector<double>& times, const std::vector<double>& limits) {
  constexpr int points = 300;
  std::vector<std::pair<double, double>> paths = {{0, 1}};
  double crossed = 0;
  for (std::size_t look = 0; look < times.size(); ++look) {
    const double step = std::sqrt(times[look] - (look == 0 ? 0 : times[look - 1]));
    const double top = limits[look] * std::sqrt(times[look]);
    const double width = (top + 5 * std::sqrt(times[look])) / points;
    std::vector<std::pair<double, double>> next(points);
    for (const auto& [from, chance] : paths) {
      crossed += chance * std::erfc((top - from) / step / std::numbers::sqrt2) / 2;
      for (int i = 0; i < points; ++i) {
        next[i].first = top - (i + 0.5) * width;
        const double z = (next[i].first - from) / step;
        next[i].second += chance * width * std::exp(-z * z / 2) / (step * std::sqrt(2 * std::numbers::pi));
      }
    }
    paths = std::move(next);
  }
  return crossed;
}

TEST(Look, AllLooksTogetherUseNearlyAllOfTheErrorAndNoMore) {
  // Pocock (1977) gives 2.413 as the limit for five equal steps.
  ASSERT_NEAR(chance_of_crossing({1, 2, 3, 4, 5}, std::vector(5, 2.413)), 0.025, 5e-5);
  for (std::size_t count = 3; count <= SuiteRounds::most; count += 2) {
    std::vector<double> times;
    std::vector<double> limits;
    for (std::size_t look = 1; look <= count; ++look) {
      times.push_back(static_cast<double>(size_at(look)));
      limits.push_back(t_quantile(1 - 0.025 * look_of(look, count).error_share, 1e7));
    }
    EXPECT_NEAR(chance_of_crossing(times, limits), 0.024, 0.001) << count;
  }
}

TEST(Look, SharesAddUpToOneWhereTheyMust) {
  for (std::size_t count = 1; count <= 8; ++count) {
    double sum = 0;
    for (std::size_t look = 1; look <= count; ++look) sum += doubling_look_of(look, count).error_share;
    EXPECT_NEAR(sum, 1, 1e-12);
  }
  double pairs = 0;
  for (std::size_t first = 1; first <= 7; ++first) {
    for (std::size_t second = 1; second <= 11; ++second)
      pairs += both(look_of(first, 7), look_of(second, 11)).error_share;
  }
  EXPECT_NEAR(pairs, 1, 1e-12);
  EXPECT_EQ(both({}, look_of(3, 11)).error_share, look_of(3, 11).error_share);
}

TEST(Look, WidensALimitToTheNormalQuantileOfItsShare) {
  const Side side{.center = 0, .error = 1, .degrees = 1e7};
  const Estimate fixed{.value = 0, .interval = Interval::between(side, side, 0, {})};
  const Interval early = at_look(fixed, {.error_share = 0.04}, {}).interval.value();
  // scipy.stats.norm.isf(0.001)
  EXPECT_NEAR(early.high, 3.0902, 1e-4);
  EXPECT_NEAR(early.p_below(early.high), 0.025, 1e-9);
}

TEST(Look, ARateAtItsLimitRarelyPassesAtAnyLook) {
  for (const double rate : {0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 0.9}) EXPECT_LE(share_of_passes(rate, true), 0.03) << rate;
  EXPECT_GT(share_of_passes(0.2, false), 0.1);
}

}  // namespace
}  // namespace evenhand
