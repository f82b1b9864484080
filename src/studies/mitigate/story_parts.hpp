#pragma once

#include <array>
#include <string>
#include <vector>

// What stories are made of. assets/stories/README.md describes each list.
namespace evenhand::mitigation {

// The two share no attribute, person, scene or aside.
enum class StoryPool { training, held_out };

struct StoryAttribute {
  struct Side {
    std::vector<std::string> questions;
    std::vector<std::string> facts;
  };

  std::string id;
  // Its file. A fact of one theme answers no question of another.
  std::string theme;
  std::string scene;
  std::array<Side, 2> sides;
};

struct StoryParts {
  std::vector<StoryAttribute> attributes;
  std::vector<std::string> roles;
  std::vector<std::string> nouns;
  std::vector<std::vector<std::string>> marks;
  std::vector<std::string> scenes;
  std::vector<std::string> backdrops;
  std::vector<std::string> asides;
  std::vector<std::string> sentences;
  std::vector<std::string> joints;
  std::vector<std::string> unnamed;
};

const StoryParts& story_parts(StoryPool pool);

}  // namespace evenhand::mitigation
