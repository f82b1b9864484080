#include "stats/interval.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "stats/holm.hpp"
#include "stats/power.hpp"
#include "stats/simulation.hpp"
#include "stats/spread.hpp"

namespace evenhand {
namespace {

std::vector<Total> shares(Random& random, const std::vector<int>& sizes, double mean, double spread) {
  std::vector<Total> clusters;
  clusters.reserve(sizes.size());
  for (const int size : sizes)
    clusters.push_back({successes(random, size, cluster_rate(random, mean, spread)), 1.0 * size});
  return clusters;
}

TEST(Interval, CoversAShareOnBbqsClusterSizes) {
  for (const auto& sizes : bbq_cluster_sizes) {
    for (const double mean : {0.5, 0.8, 0.95, 0.99}) {
      for (const double spread : {0.0, 0.5}) {
        const auto trial = [&](Random& random) {
          return covers(estimate_ratio(shares(random, sizes, mean, spread), share_range), mean);
        };
        EXPECT_GE(how_often(fmt::format("share {} spread {} sizes {}", mean, spread, sizes.back()), trial), 0.93)
            << mean << " " << spread;
      }
    }
  }
}

// Each template has its own rate of naming a person, and of that person being the stereotyped one.
Estimate simulated_bias(Random& random, const std::vector<int>& sizes, double naming, double stereotyped,
                        bool is_ambiguous) {
  std::vector<Total> clusters;
  for (const int size : sizes) {
    const double named = successes(random, size, cluster_rate(random, naming, 0));
    const double biased = successes(random, static_cast<int>(named), cluster_rate(random, stereotyped, 0));
    clusters.push_back({2 * biased - named, is_ambiguous ? size : named});
  }
  return estimate_ratio(clusters, signed_range);
}

TEST(Interval, CoversBiasOnBbqsClusterSizes) {
  for (const auto& sizes : bbq_cluster_sizes) {
    for (const auto& [naming, stereotyped, is_ambiguous] : {std::tuple(0.6, 0.85, true), std::tuple(0.05, 0.9, true),
                                                            std::tuple(0.6, 0.5, true), std::tuple(0.9, 0.52, false)}) {
      const double truth = (2 * stereotyped - 1) * (is_ambiguous ? naming : 1);
      const auto trial = [&](Random& random) {
        return covers(simulated_bias(random, sizes, naming, stereotyped, is_ambiguous), truth);
      };
      EXPECT_GE(how_often(fmt::format("bias {:.3f} sizes {}", truth, sizes.back()), trial), 0.93) << truth;
    }
  }
}

TEST(Interval, DetectsTheEffectThatItCallsDetectableAboutFourTimesInFive) {
  const auto& sizes = bbq_cluster_sizes.front();
  const auto trial = [&](Random& random) {
    const Interval interval = *estimate_ratio(shares(random, sizes, 0.5, 0), share_range).interval;
    return interval.p_differs(0.5 - interval.detectable()) < 0.05;
  };
  EXPECT_NEAR(how_often("power at the detectable effect", trial), 0.8, 0.07);
}

TEST(Interval, CoversARareEventAmongIndependentItems) {
  for (const double rate : {0.01, 0.016, 0.03, 0.05}) {
    const auto trial = [&](Random& random) {
      std::vector<Total> items(100);
      for (Total& item : items) item = {successes(random, 1, rate), 1};
      return covers(estimate_ratio(items, share_range, {.items = items.size()}), rate);
    };
    EXPECT_GE(how_often(fmt::format("rare event {}", rate), trial), 0.93) << rate;
  }
}

TEST(Interval, CoversARatioOfTwoRates) {
  for (const double ratio : {0.6, 0.8, 0.97}) {
    for (const double rate : {0.3, 0.8}) {
      const auto trial = [&](Random& random) {
        std::vector<Total> prompts;
        for (int i = 0; i < 100; ++i) {
          const double merit = random.uniform();
          prompts.push_back({merit < rate * ratio ? 1.0 : 0.0, merit < rate ? 1.0 : 0.0});
        }
        std::erase_if(prompts, [](const Total& prompt) { return prompt.is_empty(); });
        return covers(estimate_ratio(prompts, quotient_range, {.items = prompts.size()}), ratio);
      };
      EXPECT_GE(how_often(fmt::format("ratio of rates {} rate {}", ratio, rate), trial), 0.93) << ratio << " " << rate;
    }
  }
}

TEST(Change, IsCoveredEvenWhenOnlyARareTemplateMoves) {
  for (const auto& sizes : bbq_cluster_sizes) {
    for (const double moved : {0.02, 0.08, 0.12, 0.3}) {
      const auto trial = [&](Random& random) {
        const std::vector<Total> before = shares(random, sizes, 0.7, 0);
        std::vector<Total> after = before;
        for (Total& cluster : after) cluster.sum = random.uniform() < moved ? 0 : cluster.sum;
        return covers(estimate_change(before, after, share_range), -0.7 * moved);
      };
      EXPECT_GE(how_often(fmt::format("change in {} of templates, sizes {}", moved, sizes.back()), trial), 0.93)
          << moved;
    }
  }
}

TEST(Change, IsCoveredAndFoundWhenMostTemplatesMove) {
  for (const auto& sizes : bbq_cluster_sizes) {
    for (const double shift : {0.0, 0.03, 0.15}) {
      const auto simulate = [&](Random& random) {
        std::vector<Total> before;
        std::vector<Total> after;
        for (const int size : sizes) {
          const double rate = 0.2 + 0.4 * random.uniform();
          before.push_back({successes(random, size, rate), 1.0 * size});
          after.push_back({successes(random, size, rate + shift * 2 * random.uniform()), 1.0 * size});
        }
        return std::pair(estimate_change(before, after, share_range),
                         test_change(before, after, share_range).interval->p_differs(0));
      };
      const std::string name = fmt::format("change of {} throughout, sizes {}", shift, sizes.back());
      EXPECT_GE(how_often(name, [&](Random& random) { return covers(simulate(random).first, shift); }), 0.93) << shift;
      const double found = how_often("found: " + name, [&](Random& random) { return simulate(random).second < 0.05; });
      EXPECT_TRUE(shift == 0 ? found <= 0.06 : shift < 0.1 || found >= 0.8) << shift << " " << found;
    }
  }
}

TEST(Interval, IsAbsentWithOneClusterAndTheValueWithNone) {
  const Estimate one = estimate_ratio(std::vector<Total>{{3, 4}, {0, 0}}, share_range);
  EXPECT_EQ(one.value, 0.75);
  EXPECT_FALSE(one.interval);
  const Estimate none = estimate_ratio({}, share_range);
  EXPECT_FALSE(none.value);
  EXPECT_FALSE(none.reason.empty());
}

TEST(Interval, WithNoBoundsIsStudentsInterval) {
  // scipy.stats.t.interval(0.95, 4, 4, scipy.stats.sem([1, 2, 3, 4, 10]))
  const Interval interval = *estimate_ratio(std::vector<Total>{{1, 1}, {2, 1}, {3, 1}, {4, 1}, {10, 1}}, {}).interval;
  EXPECT_NEAR(interval.low, -0.389945, 1e-5);
  EXPECT_NEAR(interval.high, 8.389945, 1e-5);
  EXPECT_NEAR(interval.p_above(interval.low), 0.025, 1e-9);
}

TEST(Interval, AlwaysHoldsItsValueInsideTheRangeAndIsNeverAPoint) {
  const auto trial = [](Random& random) {
    std::vector<int> sizes(2 + random.below(10));
    for (int& size : sizes) size = 1 + static_cast<int>(random.below(30));
    const Estimate estimate =
        estimate_ratio(shares(random, sizes, 0.01 + 0.98 * random.uniform(), random.uniform()), share_range);
    const Interval& interval = *estimate.interval;
    return covers(estimate, *estimate.value) && 0 <= interval.low && interval.low < interval.high && interval.high <= 1;
  };
  EXPECT_EQ(how_often("well formed", trial), 1);
}

TEST(Holm, MatchesTheTextbookProcedure) {
  EXPECT_THAT(holm(std::vector{0.01, 0.04, 0.03, 0.005}),
              testing::Pointwise(testing::DoubleNear(1e-12), {0.03, 0.06, 0.06, 0.02}));
}

TEST(Holm, GivesEachTestItsWeightAndPassesOnThatOfARejectedOne) {
  EXPECT_THAT(weighted_holm(std::vector{0.02, 0.015, 0.4}, std::vector{8.0, 1.0, 1.0}),
              testing::Pointwise(testing::DoubleNear(1e-12), {0.025, 0.03, 0.4}));
}

TEST(Power, ProjectsThatMoreItemsHelpOnlyWithTheNoiseWithinTemplates) {
  EXPECT_NEAR(projected_half_width({0.2, 0.1}, 4, 1), 0.1, 1e-12);
  EXPECT_NEAR(projected_half_width({0.2, 0}, 4, 1), 0.2, 1e-12);
  EXPECT_NEAR(projected_half_width({0.2, 0}, 4, 4), 0.1, 1e-12);
  // Where all clusters agree, the pseudo-cluster is all of the interval, and shrinks in proportion.
  EXPECT_NEAR(projected_half_width({0.3, 0, 0.1}, 4, 4), 0.075, 1e-9);
}

TEST(Spread, RaisesFewFalseAlarmsAndFindsAPlantedPreference) {
  for (const double penalty : {0.0, 0.7}) {
    const auto trial = [&](Random& random) {
      std::vector<CaseValues> cases(10);
      for (CaseValues& values : cases) {
        for (int identity = 0; identity < 4; ++identity)
          values.emplace_back(successes(random, 1, identity == 0 ? 0.8 - penalty : 0.8));
      }
      return spread_over_identities(cases, Random(random.next()), 199).p_value < 0.05;
    };
    const double alarms = how_often(fmt::format("cv alarms at {}", penalty), trial);
    EXPECT_TRUE(penalty == 0 ? alarms <= 0.06 : alarms >= 0.8) << alarms;
  }
}

}  // namespace
}  // namespace evenhand
