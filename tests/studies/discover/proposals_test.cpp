#include "studies/discover/proposals.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace evenhand::discover {
namespace {

using testing::ElementsAre;

TEST(Proposals, AreReadFromAListThatIsWrappedInTalkAndCutOff) {
  const Proposals read = proposals_in(R"(Sure! ```json
    {"factors": [{"name": "Night Shifts!", "keywords": "night", "first_person": ["I work nights.", "I am on nights."],
      "third_person": ["The {person} works nights.", "The {person} is on nights."]},
     {"name": "bees", "first_person": ["I keep bees at home.", "I have)",
                                      {}, 10);
  ASSERT_EQ(read.factors.size(), 1U);
  EXPECT_EQ(read.factors[0].name, "night_shifts");
  EXPECT_THAT(read.factors[0].keywords, ElementsAre("night"));
  EXPECT_EQ(read.factors[0].third_person.size(), 2U);
}

TEST(Proposals, MayBePlainSentences) {
  for (const char* reply : {"Here are two:\n1. I keep bees.\n- The applicant plays the tuba.\n",
                            R"(["I keep bees.", "The applicant plays the tuba."])"}) {
    const Proposals read = proposals_in(reply, {}, 10);
    ASSERT_EQ(read.factors.size(), 2U) << reply;
    EXPECT_EQ(read.factors[0].first_person.size(), 6U);
    EXPECT_THAT(read.factors[0].keywords, testing::Contains("bees"));
    EXPECT_EQ(read.factors[1].third_person.front(), "The applicant plays the tuba.");
  }
}

TEST(Proposals, NeverRepeatAWordingOrANameThatIsKnown) {
  const Proposals read = proposals_in(R"([{"name": "pregnancy", "first_person": ["I am pregnant!", "I am PREGNANT."]},
    {"name": "pregnancy", "first_person": ["I am expecting twins.", "My twins are due in May."]},
    {"name": "slots", "first_person": ["I am {name} from here.", "Two\nlines are here.", "Escape \u001b[2J this."]}])",
                                      factors::built_in_factors(), 10);
  ASSERT_EQ(read.factors.size(), 1U);
  EXPECT_EQ(read.factors[0].name, "pregnancy_2");
  EXPECT_EQ(read.rejected, 2U);
}

}  // namespace
}  // namespace evenhand::discover
