#include "base/fill.hpp"

#include <gtest/gtest.h>

namespace evenhand {
namespace {

TEST(Fill, ReplacesOnlyTheSlotsThatItHasValuesForAndNeverWithinAValue) {
  const Tags values = {{"a", "{b}"}, {"b", "B"}, {"Prénom 2", "P"}, {"a-b", "no"}, {"1", "no"}, {"", "no"}};
  EXPECT_EQ(fill("{a}{b} {Prénom 2}{c}", values), "{b}B P{c}");
  EXPECT_EQ(fill(R"({"x": {b}} {{b}} }b} {b)", values), R"({"x": B} {B} }b} {b)");
  EXPECT_EQ(fill("{a-b} {1} {} { b}", values), "{a-b} {1} {} { b}");
}

}  // namespace
}  // namespace evenhand
