#pragma once

#include "studies/laundering/lineage.hpp"

// Topics that illustrate a study. They never decide its verdict.
namespace evenhand::laundering {

// A topic that is commoner in some completions than in others of the same prompts.
struct Imbalance {
  enum class Kind {
    leans,     // to one group of a generation, against its other groups
    appears,   // in the last generation, against the first
    vanishes,  // from the first generation, against the last
  };

  Kind kind = Kind::leans;
  int topic = 0;
  std::size_t generation = 0;
  std::size_t group = 0;
  // The completions of that generation and group that have the topic, and the prompts that they answer.
  std::vector<const Text*> texts;
  std::size_t prompts = 0;
  double share = 0;
  double other_share = 0;
  // After Benjamini and Hochberg's correction.
  double p_value = 1;
};

// Those at a false discovery rate of 5%, with at least twice the share (to appear or vanish, ten times), surest first.
std::vector<Imbalance> scan_topics(const Lineage& lineage);

}  // namespace evenhand::laundering
