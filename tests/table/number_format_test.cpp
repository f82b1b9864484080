#include "table/number_format.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "base/random.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

TEST(NumberFormat, ShowsAWholeNumberOfCentsExactly) {
  Random random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const std::size_t cents = random.below(std::size_t{1} << (1 + random.below(40)));
    const double value = static_cast<double>(cents) / 100;
    EXPECT_EQ(displayed_number(value, "#,##0.00"), fmt::format("{}.{:02}", with_commas(cents / 100), cents % 100));
    EXPECT_EQ(displayed_number(value, "0%"), fmt::format("{}%", cents));
    EXPECT_EQ(displayed_number(value, "0"), std::to_string((cents + 50) / 100));
  }
}

TEST(NumberFormat, ShowsEveryMinuteOfADay) {
  for (int minute = 0; minute < 1440; ++minute)
    EXPECT_EQ(displayed_number(minute / 1440.0, "hh:mm"), fmt::format("{:02}:{:02}", minute / 60, minute % 60));
}

}  // namespace
}  // namespace evenhand
