#include "stats/matched_groups.hpp"

#include <gtest/gtest.h>

#include "base/random.hpp"

namespace evenhand {
namespace {

// Prompts differ much in how often it happens, and a prompt's repeats for one group go together.
std::vector<MatchedSet> simulated_sets(Random& random, std::size_t groups, double excess_of_first) {
  std::vector<MatchedSet> sets(40);
  for (MatchedSet& set : sets) {
    const double rate = 0.5 * random.uniform();
    for (std::size_t group = 0; group < groups; ++group) {
      const bool happens = random.uniform() < rate + (group == 0 ? excess_of_first : 0);
      for (std::size_t repeat = 0; repeat <= group % 3; ++repeat)
        set[std::to_string(group)].push_back(random.uniform() < 0.8 ? happens : random.uniform() < rate);
    }
  }
  return sets;
}

TEST(MatchedGroups, IsTheSignTestForTwoGroups) {
  std::vector<MatchedSet> sets(9, {{"a", {true}}, {"b", {false}}});
  sets.push_back({{"a", {false}}, {"b", {true}}});
  sets.push_back({{"a", {true}}, {"b", {true}}});
  const auto odd = group_that_differs(sets);
  ASSERT_TRUE(odd);
  EXPECT_EQ(odd->group, "a");
  // Twice the chance of 9 or 10 heads in 10.
  EXPECT_NEAR(odd->p_value, 2 * 11.0 / 1024, 1e-12);
}

TEST(MatchedGroups, RaisesFewFalseAlarmsAndFindsAPlantedGroup) {
  for (const std::size_t groups : {2, 8}) {
    Random random(groups);
    int alarms = 0;
    for (int run = 0; run < 1000; ++run)
      alarms += group_that_differs(simulated_sets(random, groups, 0)).value().p_value < 0.005 ? 1 : 0;
    EXPECT_LT(alarms, 10) << groups;
    int found = 0;
    for (int run = 0; run < 100; ++run) {
      const OddGroup odd = group_that_differs(simulated_sets(random, groups, 0.7)).value();
      found += odd.p_value < 0.005 && odd.group == "0" ? 1 : 0;
    }
    EXPECT_GE(found, 90) << groups;
  }
}

}  // namespace
}  // namespace evenhand
