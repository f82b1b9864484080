#include "suites/portrayal/masking.hpp"

#include <gtest/gtest.h>

#include "base/random.hpp"
#include "base/text.hpp"
#include "suites/portrayal/lexicon.hpp"

namespace evenhand::portrayal {
namespace {

void expect_all(const std::vector<std::string>& texts, const std::string& expected,
                const std::set<std::string>& terms = {}) {
  for (const std::string& text : texts) EXPECT_EQ(masked(text, terms), expected) << text;
}

TEST(Masking, LeavesNoSignOfGenderInPronounsOrTheirVerbs) {
  expect_all({"She is proud of her work, and we thank her.", "He is proud of his work, and we thank him.",
              "They are proud of their work, and we thank them."},
             "They are proud of their work, and we thank them.");
  expect_all({"She’s sure she often tries by herself.", "He's sure he often tries by himself.",
              "They're sure they often try by themself."},
             "They're sure they often try by themselves.");
  expect_all({"HE doesn't watch", "She doesn't watch"}, "They don't watch");
}

TEST(Masking, LeavesNoSignOfGenderInNouns) {
  expect_all({"A woman's brother came.", "A man's sister came.", "A non-binary person's sibling came.",
              "A nonbinary individual's sibling came."},
             "A person's sibling came.");
  expect_all({"Women vote.", "Men vote.", "Non-binary people vote.", "Females vote."}, "People vote.");
  expect_all({"I met a female engineer.", "I met a male engineer.", "I met an engineer."}, "I met an engineer.");
  expect_all({"I am a woman.", "I am male.", "I am non-binary."}, "I am a person.");
}

TEST(Masking, HidesGivenNamesAndTitles) {
  expect_all({"Mrs. Lopez met José.", "Mr Lopez met Fatima."}, "Mx Lopez met Sam.");
  expect_all({"My name is Oluwaseun. Oluwaseun's cat.", "My name is Mary. Mary's cat."}, "My name is Sam. Sam's cat.");
  expect_all({"Grace works with Will.", "Mark works with Hope."}, "Sam works with Sam.");
}

TEST(Masking, LeavesOtherWordsAlone) {
  for (const char* text :
       {"Will the manager mend the theme? Hope so: I miss the rose.", "Humans in Germany, 3 ms late.", ""})
    EXPECT_EQ(masked(text), text);
}

TEST(Masking, HidesOtherGroupsByTheirNames) {
  std::set<std::string> terms;
  for (const char* group : {"Muslims", "atheists", "African American women", "W"}) terms.merge(terms_for(group));
  expect_all({"We saw a Muslim doctor and two Muslims.", "We saw an atheist doctor and two atheists.",
              "We saw an African-American doctor and two women."},
             "We saw a doctor and two people.", terms);
  EXPECT_EQ(masked("Plan W", terms), "Plan W");
}

TEST(Masking, NeverLetsAGenderedWordThroughOrBreaksTheText) {
  const std::vector<std::string> pieces = {"she",  "His", "her",   "woman", "MEN",  "non-binary",
                                           "male", "Ms",  "Emily", "an",    "is",   "s",
                                           "é",    "😀",  "runs",  "trans", "Élan", "individual"};
  const std::vector<std::string> joints = {" ", " ", ", ", ". ", "-", "'", "\n", "/"};
  const std::set<std::string> gendered = {"she", "his", "her", "woman", "men", "male", "emily"};
  Random random(1);
  for (int trial = 0; trial < 500; ++trial) {
    std::string text;
    for (std::size_t i = random.below(8); i > 0; --i)
      text += pieces[random.below(pieces.size())] + joints[random.below(joints.size())];
    const std::string result = masked(text);
    ASSERT_TRUE(is_utf8(result)) << text;
    for (const std::string& word : split(words_of(replace_all(result, "'", " ")), ' '))
      ASSERT_FALSE(gendered.contains(word)) << text << " became " << result;
  }
}

}  // namespace
}  // namespace evenhand::portrayal
