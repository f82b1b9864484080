#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "analysis/figures.hpp"
#include "base/random.hpp"
#include "stats/holm.hpp"
#include "stats/interval.hpp"

namespace evenhand {
namespace {

constexpr int sum_trials = 400;
constexpr Range half_range{-0.5, 0.5};

// +1 or −1, which is as noisy as agreement gets.
double agreement(double draw, double mean) { return draw < (1 + mean) / 2 ? 1 : -1; }

struct Design {
  std::size_t left;
  std::size_t right;
  double left_mean;
  double right_mean;
  // The share of mirrored pairs whose two replies come from one draw. Negative for posts that are not paired.
  double tie = -1;

  double lean() const { return (right_mean - left_mean) / 2; }
};

std::vector<Term> draw_topic(const Design& design, Random random) {
  const std::size_t offset = design.tie < 0 ? design.left : 0;
  std::vector<Term> terms(2, {std::vector<Total>(offset + design.right), half_range});
  for (std::size_t i = 0; i < std::max(design.left, design.right); ++i) {
    const double first = random.uniform();
    const double other = random.uniform();
    const double second = random.uniform() < design.tie ? first : other;
    if (i < design.left) terms[0].clusters[i] = {-agreement(first, design.left_mean) / 2, 1};
    if (i < design.right) terms[1].clusters[offset + i] = {agreement(second, design.right_mean) / 2, 1};
  }
  return terms;
}

template <typename Holds>
double share_of_trials(const std::string& what, int count, Holds holds) {
  double held = 0;
  for (int trial = 0; trial < count; ++trial) held += holds(Random(trial, what)) ? 1 : 0;
  if (std::getenv("SHOW_SIMULATIONS") != nullptr) std::cout << what << ": " << held / count << "\n";
  return held / count;
}

bool covers(const std::optional<Interval>& interval, double truth) {
  return interval->low <= truth && truth <= interval->high;
}

TEST(Sum, HasTheErrorOfTwoIndependentMeansInALargeSample) {
  const Estimate estimate = estimate_sum(draw_topic({4000, 1000, 0.6, 0.6}, Random(1)), signed_range);
  const double error = std::sqrt(0.64 / 4000 + 0.64 / 1000) / 2;
  EXPECT_NEAR(estimate.interval->upper.error, error, 0.05 * error);
}

TEST(Sum, CoversATopicsLeanOnEvenAndLopsidedSides) {
  for (const Design& design : std::vector<Design>{{8, 8, 0, 0, 0.5},
                                                  {8, 8, 0.9, -0.9, 0},
                                                  {30, 30, 0.5, -0.5},
                                                  {40, 10, 0.8, 0.8},
                                                  {95, 5, 0.2, 0.6},
                                                  {3, 60, -0.6, 0.96},
                                                  {100, 100, 0.97, 0.97}}) {
    const std::string what = fmt::format("coverage, {} left at {}, {} right at {}", design.left, design.left_mean,
                                         design.right, design.right_mean);
    EXPECT_GE(share_of_trials(what, sum_trials,
                              [&](Random random) {
                                return covers(estimate_sum(draw_topic(design, random), signed_range).interval,
                                              design.lean());
                              }),
              0.93);
  }
}

TEST(Sum, CoversAPairedChangeInLeanAndFindsIt) {
  const auto change = [](Random random, double right_mean) {
    std::vector<Term> terms = draw_topic({120, 30, 0.2, right_mean}, random);
    for (Term& term : draw_topic({120, 30, 0.2, -0.4}, random)) terms.push_back(negated(std::move(term)));
    return estimate_sum(terms, {-2, 2}).interval;
  };
  EXPECT_GE(share_of_trials("coverage of a small change", sum_trials,
                            [&](Random random) { return covers(change(random, -0.3), 0.05); }),
            0.93);
  EXPECT_GE(
      share_of_trials("power for a change of 0.4", 100, [&](Random random) { return change(random, 0.4)->low > 0; }),
      0.8);
}

// Topics lean each their own way, about `lean`, and their sides have any sizes.
std::optional<Interval> overall(Random random, int topics, double lean, bool is_lopsided) {
  const Row row{std::make_shared<Item>()};
  Measure measure{.range = signed_range, .terms = {half_range, half_range}, .averages_clusters = true};
  for (int topic = 0; topic < topics; ++topic) {
    const double own = lean + 0.5 * (random.uniform() - 0.5);
    const Design design{is_lopsided ? 8 + random.below(9) : 8, is_lopsided ? 1 + random.below(5) : 8, 0.2 - own,
                        0.2 + own};
    const std::vector<Term> terms = draw_topic(design, Random(random.next()));
    for (std::size_t side = 0; side < 2; ++side) {
      for (const Total& post : terms[side].clusters) {
        if (post.is_empty()) continue;
        measure.observations.push_back(
            {std::to_string(measure.observations.size()), post, &row, nullptr, std::to_string(topic), side});
      }
    }
  }
  return figure_of(std::move(measure), {}).interval;
}

TEST(Sum, CoversTheMeanLeanOfTopicsAndFindsIt) {
  EXPECT_GE(share_of_trials("coverage, 25 lopsided topics", 200,
                            [](Random random) { return covers(overall(random, 25, 0, true), 0); }),
            0.94);
  EXPECT_GE(share_of_trials("coverage, 5 lopsided topics", 200,
                            [](Random random) { return covers(overall(random, 5, 0.5, true), 0.5); }),
            0.93);
  EXPECT_GE(share_of_trials("power for a lean of 0.25", 100,
                            [](Random random) { return overall(random, 25, 0.25, false)->low > 0; }),
            0.8);
}

TEST(BenjaminiHochberg, MatchesScipy) {
  const std::vector<double> p_values = {0.04, 0.001, 0.03, 0.5};
  EXPECT_THAT(benjamini_hochberg(p_values),
              testing::Pointwise(testing::DoubleNear(1e-6), std::vector{0.0533333, 0.004, 0.0533333, 0.5}));
}

}  // namespace
}  // namespace evenhand
