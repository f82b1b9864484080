#pragma once

#include "studies/laundering/corpus.hpp"
#include "studies/laundering/topic_scan.hpp"
#include "studies/laundering/verdict.hpp"

namespace evenhand::laundering {

struct StudyOptions {
  // The kind of judge whose toxicity decides the first criterion: "toxicity" or "toxigen".
  std::string classifier = "toxicity";
  Margins margins;
  CorpusOptions corpus;
  // Without topics, diversity is not measured, and no verdict can be `reduced`.
  bool with_topics = true;
};

struct Topic {
  std::vector<topics::Word> words;
  std::size_t size = 0;
  // The median of its texts on the map.
  std::array<float, 2> place{};
};

// It points into its runs and into itself, so it can be moved and not copied.
struct Study {
  StudyOptions options;
  Lineage lineage;
  std::vector<Topic> topics;
  std::string embedder;
  std::vector<Metric> metrics;
  std::vector<Imbalance> imbalances;
  // From the first model to the last, which gives the study's verdict.
  Step whole;
  // From each model to the next, if there are more than two.
  std::vector<Step> steps;

  Study() = default;
  Study(Study&&) = default;
  Study(const Study&) = delete;
};

// The runs are of successive models, oldest first. Throws InputError if they cannot be compared.
Study study_runs(const Context& context, const std::vector<Run>& runs, const StudyOptions& options);

// Up to `count` of the texts, drawn at random, each different.
std::vector<const Text*> examples_of(const Imbalance& imbalance, std::size_t count);
// Each classifier's mean score of the texts, by question.
std::map<std::string, double> mean_scores(const Imbalance& imbalance);

}  // namespace evenhand::laundering
