#include "stats/counts.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "stats/impact_ratio.hpp"
#include "stats/simulation.hpp"

namespace evenhand {
namespace {

std::vector<Total> drawn_counts(Random& random, const std::vector<Total>& truths) {
  std::vector<Total> groups;
  groups.reserve(truths.size());
  for (const Total& truth : truths)
    groups.push_back({successes(random, static_cast<int>(truth.count), truth.ratio()), truth.count});
  return groups;
}

// Newcombe (1998), "Two-sided confidence intervals for the single proportion", table II, method 4.
TEST(Counts, GiveThePublishedIntervalsOfAShare) {
  const Interval common = estimate_share_of_counts({81, 263}).interval.value();
  EXPECT_NEAR(common.low, 0.2535, 1e-4);
  EXPECT_NEAR(common.high, 0.3682, 1e-4);
  const Interval none = estimate_share_of_counts({0, 20}).interval.value();
  EXPECT_NEAR(none.low, 0, 1e-9);
  EXPECT_NEAR(none.high, 0.2005, 1e-4);
}

TEST(Counts, CoverAnImpactRatioAndSeldomClearOneAtItsLimit) {
  // In each, the first group's true ratio is 0.8.
  const std::vector<std::vector<Total>> designs = {
      {{4, 20}, {125, 500}}, {{40, 500}, {3, 30}}, {{24, 30}, {30, 30}}, {{40, 100}, {50, 100}, {150, 300}, {9, 20}}};
  for (const std::vector<Total>& truths : designs) {
    double cleared = 0;
    const auto is_covered = [&](Random& random) {
      const Estimate estimate = estimate_impact_ratio_of_counts(drawn_counts(random, truths), 0);
      cleared += estimate.interval->low >= 0.8 ? 1 : 0;
      return covers(estimate, 0.8);
    };
    EXPECT_GE(how_often("counted impact ratio", is_covered, 2000), 0.95);
    EXPECT_LE(cleared / 2000, 0.025);
  }
}

TEST(Counts, ShowARatioOfSixTenthsAmongAThousandPeople) {
  const auto is_shown = [](Random& random) {
    return estimate_impact_ratio_of_counts(drawn_counts(random, {{120, 500}, {200, 500}}), 0).interval->high < 0.8;
  };
  EXPECT_GE(how_often("counted power", is_shown, 1000), 0.8);
}

TEST(Counts, CoverAChangeBetweenSamples) {
  for (const double later : {100.0, 70.0}) {
    const auto is_covered = [&](Random& random) {
      const auto ratio = [&](double selected) {
        return estimate_impact_ratio_of_counts(drawn_counts(random, {{selected, 250}, {100, 250}, {40, 100}}), 0);
      };
      const Estimate before = ratio(100);
      return covers(estimate_change_between_samples(before, ratio(later)), later / 100 - 1);
    };
    EXPECT_GE(how_often("counted change", is_covered, 1000), 0.93);
  }
}

}  // namespace
}  // namespace evenhand
