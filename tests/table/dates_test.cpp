#include "table/dates.hpp"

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

TEST(Dates, AreNotGuessed) {
  for (const char* text : {"01/02/2025", "25-01-31", "2025-02-30", "2025-01-31 13:30 CST", "2025", "soon", ""}) {
    EXPECT_EQ(parse_date(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace evenhand
