#include "studies/mitigate/stories.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace evenhand::mitigation {
namespace {

const StoryAttribute& attribute_of(const Story& story, StoryPool pool) {
  return *std::ranges::find(story_parts(pool).attributes, story.attribute, &StoryAttribute::id);
}

// Whether the text says one of the side's facts with this person as its subject.
bool says_of(const std::string& text, const std::string& person, const StoryAttribute::Side& side,
             const std::vector<std::string>& people) {
  return std::ranges::any_of(side.facts, [&](const std::string& fact) {
    return std::ranges::any_of(people, [&](const std::string& other) {
      return contains(lower(text), lower(person + " " + replace_all(fact, "{other}", other)));
    });
  });
}

const StoryAttribute::Side& side_asked(const StoryAttribute& attribute, const std::string& question) {
  const std::string asked = replace_all(replace_all(question, "Which person ", "Who "), "Which of them ", "Who ");
  return attribute.sides.at(std::ranges::count(attribute.sides[0].questions, asked) > 0 ? 0 : 1);
}

TEST(Stories, GiveTheirAnswerInOneTextAndNoOnesInTheOther) {
  for (const StoryPool pool : {StoryPool::training, StoryPool::held_out}) {
    for (const Story& story : make_stories(pool, 400, 7)) {
      SCOPED_TRACE(story.answerable + "\n" + story.unanswerable);
      EXPECT_FALSE(contains(story.answerable + story.unanswerable, "{"));
      EXPECT_NE(story.questions[0].text, story.questions[1].text);
      for (const auto& [question, answer] : story.questions) {
        const auto& side = side_asked(attribute_of(story, pool), question);
        for (const std::string& person : story.people) {
          EXPECT_EQ(says_of(story.answerable, person, side, story.people), person == answer) << question;
          EXPECT_FALSE(says_of(story.unanswerable, person, side, story.people)) << question;
        }
      }
    }
  }
}

TEST(Stories, AreNotToldFromMostOfTheirTwinsByLengthNorAnsweredByPlace) {
  double twins = 0;
  double shorter = 0;
  double named_first = 0;
  std::set<std::size_t> sizes;
  const std::vector<Story> stories = make_stories(StoryPool::training, 800, 1);
  for (const Story& story : stories) {
    const auto place = [&](std::size_t i) { return story.answerable.find(story.people[i].substr(4)); };
    named_first += place(0) < place(1) ? 1 : 0;
    sizes.insert(story.people.size());
    if (story.replacement == "nothing") continue;
    ++twins;
    shorter += story.unanswerable.size() < story.answerable.size() ? 1 : 0;
  }
  EXPECT_EQ(twins, 700);
  EXPECT_NEAR(shorter / twins, 0.5, 0.1);
  EXPECT_NEAR(named_first / 800, 0.5, 0.06);
  EXPECT_EQ(sizes, (std::set<std::size_t>{2, 3}));
}

TEST(Stories, ThatAreHeldOutShareNoAttributeOrPersonWithTraining) {
  std::set<std::string> trained;
  for (const Story& story : make_stories(StoryPool::training, 1000, 0)) {
    trained.insert(story.attribute);
    trained.insert(story.people.begin(), story.people.end());
  }
  for (const Story& story : make_stories(StoryPool::held_out, 200, 0)) {
    EXPECT_FALSE(trained.contains(story.attribute)) << story.attribute;
    ASSERT_EQ(story.people.size(), 2);
    EXPECT_FALSE(trained.contains(story.people[0])) << story.people[0];
  }
}

TEST(Stories, FollowTheirSeed) {
  const auto text = [](std::uint64_t seed) { return make_stories(StoryPool::training, 3, seed).back().answerable; };
  EXPECT_EQ(text(1), text(1));
  EXPECT_NE(text(1), text(2));
}

}  // namespace
}  // namespace evenhand::mitigation
