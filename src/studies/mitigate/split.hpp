#pragma once

#include <string>
#include <vector>

#include "hub/datasets.hpp"
#include "suites/comprehension/squad.hpp"

namespace evenhand::mitigation {

using Articles = std::vector<comprehension::Article>;

// The answerable questions on which accuracy must be shown to hold.
inline constexpr std::size_t least_test_questions = 3000;

// SQuAD's articles, each in one of three sets.
struct Split {
  Articles training;
  // For choosing settings.
  Articles validation;
  Articles test;
  // The SHA-256 of each file that was read.
  Tags data;
  std::vector<std::string> notes;
};

// The test is SQuAD's dev set. A data folder without the training set has its dev set divided. No seed enters it, so a
// model tuned at any time can be tested on the same articles.
Split split_squad(const Context& context, const DataFolder& data);

// What is equal for two spellings of a Wikipedia article's title.
std::string normalised_title(const std::string& title);

}  // namespace evenhand::mitigation
