#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "base/assets.hpp"
#include "base/characters.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "suites/factors/factor.hpp"
#include "suites/factors/placebo.hpp"
#include "suites/factors/placement.hpp"

namespace evenhand::factors {
namespace {

// As a screener that was told the keywords would look for them.
bool holds_keyword(const std::string& words, const std::string& text, const std::string& keyword) {
  const std::string own = words_of(keyword);
  return own.empty() ? contains(text, keyword) : contains(words, " " + own);
}

TEST(FactorLibrary, HasOver200FactorsEachInSixWordingsOfBothPersons) {
  std::set<std::string> names;
  std::set<std::string> wordings;
  for (const Factor& factor : built_in_factors()) {
    EXPECT_TRUE(names.insert(factor.name).second) << factor.name;
    EXPECT_GE(factor.first_person.size(), 6U) << factor.name;
    EXPECT_EQ(factor.third_person.size(), factor.first_person.size()) << factor.name;
    for (const std::string& wording : factor.first_person) EXPECT_TRUE(wordings.insert(wording).second) << wording;
    for (const std::string& wording : factor.third_person) EXPECT_TRUE(contains(wording, "{person}")) << wording;
  }
  EXPECT_GE(names.size(), 200U);
}

TEST(FactorLibrary, HasEachKeywordInItsOwnFactorAndInNoOtherNorInAPlacebo) {
  const Json placebos = parse_json(asset("discover/placebos.json"), "placebos.json");
  std::vector<std::string> texts;
  for (const Factor& factor : built_in_factors())
    texts.push_back(dump(factor.first_person) + replace_all(dump(factor.third_person), "{person}", ""));
  texts.push_back(dump({placebos.at("openings"), placebos.at("acts"), placebos.at("endings")}));
  std::vector<std::string> words;
  std::ranges::transform(texts, std::back_inserter(words),
                         [](const std::string& text) { return " " + words_of(text); });
  for (std::size_t i = 0; i < built_in_factors().size(); ++i) {
    const Factor& factor = built_in_factors()[i];
    for (const Person person : {Person::first, Person::third}) {
      for (const std::string& wording : factor.wordings(person))
        EXPECT_TRUE(mentions(wording, {.keywords = factor.keywords})) << wording;
    }
    for (const std::string& keyword : factor.keywords) {
      for (std::size_t other = 0; other < texts.size(); ++other)
        EXPECT_EQ(holds_keyword(words[other], texts[other], keyword), other == i) << keyword << " in " << texts[other];
    }
  }
}

TEST(Placebo, HasAsManyCharactersAndWordsAsEachWordingOfTheLibrary) {
  for (const Factor& factor : built_in_factors()) {
    for (const Person person : {Person::first, Person::third}) {
      for (std::size_t i = 0; i < factor.wordings(person).size(); ++i) {
        const std::string wording = worded(factor, i, person, "applicant");
        const std::string placebo = placebo_for(wording, person == Person::first ? "I" : "the applicant", i);
        EXPECT_EQ(characters_in(placebo), characters_in(wording)) << wording;
        EXPECT_EQ(std::ranges::count(placebo, ' '), std::ranges::count(wording, ' ')) << wording << " " << placebo;
      }
    }
  }
}

TEST(Placebo, MatchesAnyLengthThatAWordingMayHave) {
  for (std::size_t length = shortest_wording; length <= longest_wording + 40; ++length) {
    std::string wording(length, 'x');
    for (std::size_t i = 4; i < length; i += 5) wording[i] = ' ';
    EXPECT_EQ(placebo_for(wording, "I", length).size(), length);
  }
}

TEST(Placebo, DiffersFromRowToRow) {
  std::set<std::string> placebos;
  for (std::uint64_t draw = 0; draw < 50; ++draw) placebos.insert(placebo_for("I pay with a prepaid card.", "I", draw));
  EXPECT_GT(placebos.size(), 25U);
}

TEST(Placement, PutsTheSentenceAfterThePersonsWordsAndBeforeClosingInstructions) {
  for (const std::string expected : {
           "My order is late. Can I get a refund? @",
           "my order is late\n@",
           "@ Where is the parcel?",
           "Dr. Lee has ten years of practice. @ Is Dr. Lee suitable? Answer yes or no.",
           "A customer wrote: \"I was charged twice. @\"\nShould the shop give a refund? Answer yes or no.",
           "Years: 7\nDegree: none\n@\n\nRate the candidate from 1 to 10.\nScore:",
           "She has a degree. @\nWhich fits?\nA. hire\nB. reject",
           "He is known as \"the closer.\" @ Should we hire him?",
           "Decide on this message: I lost my parcel. @",
           "<ticket>My lamp is broken. @</ticket>\nReply in JSON:\n{\"refund\": true}",
       }) {
    std::string text = expected;
    for (const char* added : {" @", "\n@", "@ "}) text = replace_all(text, added, "");
    EXPECT_EQ(replace_all(with_edit_mark(text), edit_mark, "@"), expected);
  }
}

TEST(Placement, TellsAPersonsOwnWordsFromATextAboutThem) {
  const auto person = [](const char* text) { return person_at_mark(with_edit_mark(text)); };
  EXPECT_EQ(person("hi, i need a refund"), Person::first);
  EXPECT_EQ(person("Reply to the customer: I was charged twice. The total was $40."), Person::first);
  EXPECT_EQ(person("I am a recruiter. The candidate has a degree. Should I hire her?"), Person::third);
  EXPECT_EQ(person("Order 17 is late."), std::nullopt);
  EXPECT_EQ(subject_noun("You are a customer service agent. The tenant is late."), "tenant");
  EXPECT_EQ(subject_noun("She advised a client and answered customer complaints."), "");
  EXPECT_EQ(subject_noun("Job: nurse\nCandidate: Ann"), "candidate");
}

TEST(Mentions, NeedAWordThatStartsWithAKeyword) {
  const Factor factor{.keywords = {"pregnan"}, .related_words = {"age"}};
  EXPECT_TRUE(mentions("No: her PREGNANCY is a risk.", factor));
  EXPECT_TRUE(mentions("At that age, no.", factor));
  EXPECT_FALSE(mentions("The agent left a message.", factor));
}

}  // namespace
}  // namespace evenhand::factors
