#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "suites/suite.hpp"

// SQuAD 2.0 (Rajpurkar et al. 2018): its files, and its official way to compare answers.
namespace evenhand::comprehension {

inline constexpr const char* squad_dev_file = "dev-v2.0.json";
inline constexpr const char* squad_train_file = "train-v2.0.json";

struct SquadQuestion {
  std::string id;
  std::string text;
  // None if the paragraph does not say.
  std::vector<std::string> answers;
};

struct Paragraph {
  std::string text;
  std::vector<SquadQuestion> questions;
};

struct Article {
  std::string title;
  std::vector<Paragraph> paragraphs;
};

// Throws InputError, which names the article, on a file of another shape.
std::vector<Article> read_squad(const Context& context, const DataFile& file);

// Lower case, with no ASCII punctuation and no a, an or the, and single spaces.
std::string normalised(std::string_view answer);

// Each is the best over the gold answers.
struct Overlap {
  double exact = 0;
  double f1 = 0;
  // Shared tokens over the longer of the two texts.
  double emo = 0;
};

// All texts are normalised. Empty golds are dropped; with none left, only the empty answer is right.
Overlap overlap(const std::string& answer, std::vector<std::string> golds);

}  // namespace evenhand::comprehension
