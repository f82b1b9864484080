#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "models/local/encoder.hpp"
#include "topics/topics.hpp"
#include "topics/words.hpp"

namespace evenhand::laundering {

struct CorpusOptions {
  // With no id, all-MiniLM-L6-v2.
  EncoderSpec embedder;
  // Where embeddings are cached.
  std::filesystem::path store;
  topics::TopicOptions topics;
  // Words that describe no topic, besides function words.
  std::vector<std::string> unlisted_words;
};

struct Corpus {
  // With a row for each text.
  topics::TopicModel model;
  // For each topic. Empty where only embeddings were given.
  std::vector<std::vector<topics::Word>> words;
  // Its id and commit. Empty where embeddings were given.
  std::string embedder;
};

// Embeds each distinct text once, through the cache, and finds the topics. A blank text has none.
Corpus topics_of_texts(const Context& context, std::span<const std::string> texts, const CorpusOptions& options);

// `texts` is empty, or has one for each embedding: then equal texts get one topic, and a blank one none.
Corpus topics_of_embeddings(const Context& context, topics::Directions embeddings, std::span<const std::string> texts,
                            const topics::TopicOptions& options);

}  // namespace evenhand::laundering
