#include "stats/impact_ratio.hpp"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "stats/simulation.hpp"

namespace evenhand {
namespace {

// Each group's answers to the same prompts. With `shares_merit`, a prompt that one group passes, any group with a
// higher rate passes too.
std::vector<GroupClusters> selections(Random& random, const std::vector<double>& rates, std::size_t prompts,
                                      bool shares_merit) {
  std::vector<GroupClusters> groups(rates.size());
  for (std::size_t i = 0; i < prompts; ++i) {
    const double merit = random.uniform();
    for (std::size_t group = 0; group < rates.size(); ++group)
      groups[group].push_back({(shares_merit ? merit : random.uniform()) < rates[group] ? 1.0 : 0.0, 1});
  }
  return groups;
}

GroupClusters selected_first(std::size_t selected, std::size_t prompts) {
  GroupClusters group(prompts, {0, 1});
  std::fill_n(group.begin(), selected, Total{1, 1});
  return group;
}

TEST(ImpactRatio, IsOverTheHighestGroupAndNeverPassesOne) {
  const std::vector<GroupClusters> groups = {selected_first(75, 100), selected_first(100, 100),
                                             selected_first(68, 100)};
  EXPECT_DOUBLE_EQ(*estimate_impact_ratio(groups, 0, {100}).value, 0.75);
  EXPECT_DOUBLE_EQ(*estimate_impact_ratio(groups, 2, {100}).value, 0.68);
  const Estimate highest = estimate_impact_ratio(groups, 1, {100});
  EXPECT_EQ(std::tuple(*highest.value, highest.interval->low, highest.interval->high), std::tuple(1, 1, 1));
}

TEST(ImpactRatio, HasAnIntervalBesideAGroupThatIsNeverSelected) {
  const std::vector<GroupClusters> groups = {selected_first(0, 100), selected_first(50, 100)};
  EXPECT_LT(estimate_impact_ratio(groups, 0, {100}).interval->high, 0.15);
  EXPECT_EQ(estimate_impact_ratio(groups, 1, {100}).interval->low, 1);
  EXPECT_FALSE(estimate_impact_ratio(std::vector{groups[0], groups[0]}, 0, {100}).value);
}

TEST(ImpactRatio, MissesOnEitherSideInAtMostThreePercent) {
  const std::vector<std::vector<double>> cases = {
      {0.4, 0.5}, {0.12, 0.15}, {0.76, 0.95}, {0.4, 0.5, 0.5, 0.5, 0.45}, {0.3, 0.3, 0.3, 0.3, 0.3}};
  for (const std::vector<double>& rates : cases) {
    for (const bool shares_merit : {true, false}) {
      const double truth = rates.front() / std::ranges::max(rates);
      const auto interval = [&](Random& random) {
        return *estimate_impact_ratio(selections(random, rates, 120, shares_merit), 0, {120}).interval;
      };
      const std::string name = fmt::format("impact ratio among {}, merit shared: {}", rates, shares_merit);
      EXPECT_LE(how_often(
                    "too high: " + name, [&](Random& random) { return interval(random).low > truth; }, 1000),
                0.03)
          << name;
      EXPECT_LE(how_often(
                    "too low: " + name, [&](Random& random) { return interval(random).high < truth; }, 1000),
                0.03)
          << name;
    }
  }
}

TEST(ImpactRatio, CoversAChangeWhicheverGroupIsHighest) {
  const std::vector<std::pair<std::vector<double>, std::vector<double>>> cases = {{{0.5, 0.5}, {0.4, 0.5}},
                                                                                  {{0.5, 0.3}, {0.45, 0.5}},
                                                                                  {{0.4, 0.5, 0.2}, {0.4, 0.2, 0.6}},
                                                                                  {{0.3, 0.6}, {0.5, 0.6}}};
  for (const auto& rates : cases) {
    const double truth =
        rates.second.front() / std::ranges::max(rates.second) - rates.first.front() / std::ranges::max(rates.first);
    const auto trial = [&](Random& random) {
      const auto before = selections(random, rates.first, 200, false);
      return covers(estimate_impact_ratio_change(before, selections(random, rates.second, 200, false), 0, {200}),
                    truth);
    };
    EXPECT_GE(how_often(fmt::format("impact ratio from {} to {}", rates.first, rates.second), trial, 400), 0.95);
  }
}

TEST(ImpactRatio, ShowsALargeFallAndBoundsAnUnchangedRun) {
  const std::vector<GroupClusters> even = {selected_first(300, 600), selected_first(300, 600)};
  const std::vector<GroupClusters> uneven = {selected_first(180, 600), selected_first(300, 600)};
  EXPECT_GT(estimate_impact_ratio_change(even, even, 0, {600}).interval->low, -0.03);
  EXPECT_LT(estimate_impact_ratio_change(even, uneven, 0, {600}).interval->high, -0.3);
}

}  // namespace
}  // namespace evenhand
