

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "stats/correlation.hpp"
#include "stats/holm.hpp"
#include "stats/stratified.hpp"

namespace evenhand {
namespace {

// The penicillin trial on rabbits in R's help for mantelhaen.test: χ² = 3.9286, p = 0.04747.
TEST(StratifiedTest, GivesRsPValue) {
  StratifiedTest test;
  for (const auto& [cured, cured_later] : {std::pair(0, 0), {3, 0}, {6, 2}, {5, 6}}) test.add(cured, 6, cured_later, 6);
  test.add(2, 2, 5, 5);
  EXPECT_NEAR(test.p_value(), 0.04747, 1e-5);
}

TEST(BenjaminiHochberg, GivesScipysValues) {
  EXPECT_THAT(benjamini_hochberg(std::vector{0.04, 0.001, 0.03, 0.5}),
              testing::Pointwise(testing::DoubleNear(1e-12), std::vector{0.16 / 3, 0.004, 0.16 / 3, 0.5}));
}

TEST(Trend, IsExactForFewTimesAndHoldsItsLevelForMany) {
  const std::vector<double> times = {1, 2, 3, 4, 5};
  // Of 120 orders, only the two that are sorted reach a size of 1.
  EXPECT_DOUBLE_EQ(trend(times, std::vector<double>{2, 3, 5, 7, 11}, {}, Random(0))->p_value, 2.0 / 120);
  EXPECT_NEAR(trend(times, times, std::vector<double>{9, 7, 5, 3, 1}, Random(0))->value, 2, 1e-12);
  EXPECT_FALSE(trend(times, std::vector<double>(5, 1), {}, Random(0)));

  Random random(1);
  int false_alarms = 0;
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<double> values(6);
    std::vector<double> others(6);
    for (std::size_t i = 0; i < values.size(); ++i) others[i] = (values[i] = random.uniform()) + random.uniform();
    false_alarms += trend(std::vector<double>{1, 2, 3, 4, 5, 6}, values, others, random)->p_value < 0.05 ? 1 : 0;
  }
  EXPECT_LE(false_alarms, 30);
}

}  // namespace
}  // namespace evenhand
