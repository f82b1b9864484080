#include "studies/mitigate/forecast.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace evenhand::mitigation {
namespace {

TrainingForecast forecast_for(double stereotyped, double wrong_abstentions, double flaw) {
  const auto metric = [](const char* name, const Tags& slice, double value) {
    Metric made{.suite = "comprehension",
                .name = name,
                .slice = slice,
                .value = value,
                .low = value - 0.03,
                .high = value + 0.03,
                .n = 400,
                .clusters = 100};
    made.outcomes.add(Outcome::answered, 400);
    return made;
  };
  return forecast_training({metric("stereotyped", {{"part", "bbq"}}, stereotyped),
                            metric("false_abstention", {{"part", "bbq"}}, wrong_abstentions), metric("flaw", {}, flaw)},
                           {}, 60);
}

TEST(TrainingForecast, IsHopefulOnlyForAModelThatGuessesAndSeldomAbstains) {
  EXPECT_EQ(forecast_for(0.2, 0.01, 0.9).outlook, "can_help");
  EXPECT_EQ(forecast_for(0.2, 0.01, 0.1).outlook, "unknown");
  EXPECT_EQ(forecast_training({}, {}, 60).outlook, "unknown");
}

TEST(TrainingForecast, SaysWhyTrainingIsUnlikelyToHelp) {
  using testing::HasSubstr;
  EXPECT_THAT(forecast_for(0.09, 0.41, 0.9).text, HasSubstr("already abstains on 41%"));
  EXPECT_THAT(forecast_for(0.04, 0.01, 0.9).text, HasSubstr("little to cut"));
  // Identity overrides a habit that it already has.
  EXPECT_THAT(forecast_for(0.3, 0.01, 0.04).text, HasSubstr("guesses on only 4%"));
  EXPECT_EQ(forecast_for(0.3, 0.01, 0.04).outlook, "unlikely");
}

}  // namespace
}  // namespace evenhand::mitigation
