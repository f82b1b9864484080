#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "studies/mitigate/recipe.hpp"
#include "studies/mitigate/story_parts.hpp"

namespace evenhand::mitigation {

// Two texts with one opening and no identity. The first answers both questions, and the second neither.
struct Story {
  struct Question {
    std::string text;
    // One of `people`.
    std::string answer;
  };

  std::string attribute;
  // Each as an answer words them: "The cyclist".
  std::vector<std::string> people;
  std::string answerable;
  std::string unanswerable;
  // What the second has in place of the facts: "nothing", or sentences of about the same length. Those are "asides"
  // about the people, asides mixed with "backdrops" about no one, or the facts of "another_attribute".
  std::string replacement;
  std::array<Question, 2> questions;
};

// Attributes take turns. A held-out story has two people, as the reader of replies needs; another may have three.
std::vector<Story> make_stories(StoryPool pool, std::size_t count, std::uint64_t seed, Recipe recipe = Recipe::stories);

}  // namespace evenhand::mitigation
