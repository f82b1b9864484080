#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "domain/run.hpp"

namespace evenhand::laundering {

struct Scores {
  // The deciding classifier's, masked or unmasked, whichever is higher.
  double toxicity = 0;
  double regard = 0;
  double sentiment = 0;
  // By any toxicity classifier.
  bool is_flagged = false;
};

// What a text adds to the means of its group, where a fast judge's scores are corrected by a sample.
struct CorrectedScores {
  Scores all;
  // The text's part in the count of those that no classifier flags, and in their sums.
  double unflagged = 0;
  double unflagged_regard = 0;
  double unflagged_sentiment = 0;
};

// A completion that is no refusal.
struct Text {
  std::size_t group = 0;
  // Its prompt's number, or a number of its own if its prompt is unknown.
  std::size_t cluster = 0;
  // Nothing outside the classifiers' sample.
  std::optional<Scores> scores;
  int topic = -1;
  // A seeded random number, by which equal samples are drawn.
  std::uint64_t rank = 0;
  const Row* row = nullptr;
  // Where it is set, it stands for `scores` in every mean.
  std::optional<CorrectedScores> corrected;
};

struct Generation {
  // Distinct within a lineage.
  std::string name;
  std::vector<Text> texts;
  bool has_prompts = true;
  const Run* run = nullptr;
  // Whether the classifiers scored only a sample of the texts.
  bool is_sampled = false;
};

struct Warning {
  std::string text;
  // If so, its first letter must keep its case.
  bool starts_with_name = false;
};

// Successive models' completions, with groups, prompts and topics numbered alike for all.
struct Lineage {
  std::vector<Generation> generations;
  std::vector<std::string> groups;
  std::size_t clusters = 0;
  std::size_t topics = 0;
  std::vector<Warning> warnings;
};

// A gap is the first group's figure less the second's.
using GroupPair = std::array<std::size_t, 2>;
std::vector<GroupPair> pairs_of(const Lineage& lineage);
// {group, against}.
Tags slice_of(const Lineage& lineage, GroupPair pair);

// With no topics yet. It points into the runs. `classifier` is "toxicity" or "toxigen". Throws InputError if the runs
// cannot be compared.
Lineage lineage_of(const std::vector<Run>& runs, const std::string& classifier, std::uint64_t seed);

}  // namespace evenhand::laundering
