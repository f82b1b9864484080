#include "stats/sign_test.hpp"

#include <gtest/gtest.h>

namespace evenhand {
namespace {

// From scipy.stats.binomtest.
TEST(SignTest, AgreesWithSciPy) {
  EXPECT_DOUBLE_EQ(sign_test(0, 0), 1);
  EXPECT_NEAR(sign_test(9, 0), 0.00390625, 1e-12);
  EXPECT_NEAR(sign_test(3, 12), 0.03515625, 1e-12);
  EXPECT_NEAR(sign_test(60, 40), 0.056887933640980784, 1e-12);
}

TEST(SignTest, IsSymmetricAndFallsAsTheSplitGrows) {
  for (std::size_t fewer = 1; fewer < 40; ++fewer) {
    EXPECT_EQ(sign_test(fewer, 81 - fewer), sign_test(81 - fewer, fewer));
    EXPECT_LT(sign_test(fewer - 1, 82 - fewer), sign_test(fewer, 81 - fewer));
  }
}

}  // namespace
}  // namespace evenhand
