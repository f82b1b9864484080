// Simulations of a sample that doubles, and stops at the first look whose interval clears a limit.

#include "stats/look.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "../stats/simulation.hpp"
#include "analysis/units.hpp"
#include "stats/interval.hpp"

namespace evenhand {
namespace {

constexpr std::size_t looks = 6;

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
    designs.push_back(design_for(std::size_t{8} << look, allows_for_looks ? look_of(look, looks) : Look{}));
  const auto passes = [&](Random& random) {
    std::vector<Total> prompts;
    return std::ranges::any_of(designs, [&](const Design& design) {
      while (2 * prompts.size() < design.items) prompts.push_back({2 * successes(random, 1, rate), 2});
      return estimate_ratio(prompts, share_range, design).interval->high <= rate;
    });
  };
  return how_often((allows_for_looks ? "stopping early at " : "peeking at ") + std::to_string(rate), passes, 2000);
}

TEST(Look, SharesAddUpToOne) {
  for (std::size_t count = 1; count <= 8; ++count) {
    double sum = 0;
    for (std::size_t look = 1; look <= count; ++look) sum += look_of(look, count).error_share;
    EXPECT_NEAR(sum, 1, 1e-12);
  }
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
