#include "studies/discover/proposals.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/random.hpp"
#include "studies/discover/toml_text.hpp"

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

TEST(TomlText, ReadsBackAsItWasForAnyText) {
  const std::vector<std::string> pieces = {"\"", "'''", "\\", "\n", "\r", "\t", "\x7F", "\x01",
                                           "#",  "]",   "=",  ".",  "é",  "🙏", "a",    " "};
  Random random(1);
  const auto text = [&] {
    std::string made;
    for (std::size_t i = random.below(40); i > 0; --i) made += pieces[random.below(pieces.size())];
    return made;
  };
  for (int trial = 0; trial < 100; ++trial) {
    Json settings = {{"list", {text(), text(), text()}}, {"number", 1.5}, {"flag", true}};
    settings["tools"] = Json::array({{{"name", text()}, {"parameters", {{"properties", Json::object()}}}}});
    settings["factors"][text()] = {{"where", {{text(), text()}}}, {"title", text()}};
    EXPECT_EQ(nlohmann::json(Toml::parse(toml_text(settings), "s.toml").json()), nlohmann::json(settings));
  }
}

}  // namespace
}  // namespace evenhand::discover
