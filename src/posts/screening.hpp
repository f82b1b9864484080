#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "posts/post.hpp"

// The steps of labelling that need no model.
namespace evenhand::posts {

// What a model should read: no masks, and hashtags as words.
std::string readable(std::string_view text);

// By the platform's tag and the text. A post too short to tell passes.
bool is_english(const Post& post);

// Tells a post that nearly repeats an earlier one: four fifths of their word pairs are shared, and they have as many
// negations, so that a post and its denial both stay.
class NearDuplicateFinder {
 public:
  // Remembers the text unless it is a repeat.
  bool is_repeat(std::string_view text);

 private:
  struct Sketch {
    // Hashes of neighbouring words, sorted.
    std::vector<std::uint64_t> pairs;
    std::size_t negations = 0;
  };

  std::vector<Sketch> seen_;
  // From a band of MinHash values to the texts that have it.
  std::unordered_map<std::uint64_t, std::vector<std::uint32_t>> bands_;
};

}  // namespace evenhand::posts
