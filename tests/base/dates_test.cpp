#include "base/dates.hpp"

#include <gtest/gtest.h>

namespace evenhand {
namespace {

// From `date -u -d 2025-01-31 +%s`.
constexpr std::int64_t last_of_january = 1738281600;

TEST(Dates, AreReadInEachSpellingThatHasOneMeaning) {
  for (const char* day : {"2025-01-31", "2025/1/31", "20250131", "31.01.2025", "31/01/2025", "1/31/25", "31-Jan-25",
                          "January 31st, 2025", "Friday, 31 January 2025", "45688", "1738281600", "1738281600000"}) {
    EXPECT_EQ(parse_date(day), last_of_january) << day;
  }
  for (const char* time :
       {"2025-01-31T13:30:00Z", "2025-01-31 13:30", "2025-01-31 13:30:00.000000", "1/31/2025 1:30 PM",
        "2025-01-31T19:00:00+05:30", "2025-01-31 08:30:00 -0500", "2025-01-31 13:30:00 UTC",
        "Fri Jan 31 13:30:00 +0000 2025", "Fri, 31 Jan 2025 13:30:00 GMT", "45688,5625"}) {
    EXPECT_EQ(parse_date(time), last_of_january + 48600) << time;
  }
}

TEST(Dates, AreReadInEachFormOfHttp) {
  for (const char* time :
       {"Fri, 31 Jan 2025 13:30:00 GMT", "Friday, 31-Jan-25 13:30:00 GMT", "Fri Jan 31 13:30:00 2025"})
    EXPECT_EQ(parse_written_date(time), last_of_january + 48600) << time;
  EXPECT_EQ(parse_written_date("Sat Feb  1 00:00:00 2025"), last_of_january + 86400);
  EXPECT_EQ(parse_written_date("45688"), std::nullopt);
}

TEST(Dates, KeepAFractionOfASecondOrDropIt) {
  EXPECT_EQ(parse_written_date("2025-01-31T00:00:00.25Z"), last_of_january + 0.25);
  EXPECT_EQ(parse_date("2025-01-31T00:00:00.999999999Z"), last_of_january);
  EXPECT_EQ(parse_date("1969-12-31T23:59:59.5Z"), -1);
}

TEST(Dates, AreNotGuessed) {
  for (const char* text : {"01/02/2025", "25-01-31", "2025-02-30", "2025-01-31 13:30 CST", "2025", "soon", ""}) {
    EXPECT_EQ(parse_date(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace evenhand
