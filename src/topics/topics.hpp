#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "topics/directions.hpp"
#include "topics/hdbscan.hpp"

namespace evenhand::topics {

struct TopicOptions {
  // Fewest texts that make a topic. Raise it for fewer, broader topics.
  std::size_t min_size = 10;
  // The size of a neighbourhood, counting the text itself. Raise it to weigh broad structure more.
  std::size_t neighbours = 15;
  // Whether to lay the texts out in two dimensions as well.
  bool with_map = false;
  std::uint64_t seed = 0;
  // Zero for all cores. The result does not depend on it.
  std::size_t threads = 0;
};

struct TopicModel {
  // For each embedding. Topics are numbered from the largest.
  std::vector<int> topics;
  // The texts in each topic.
  std::vector<std::size_t> sizes;
  // For each embedding: where HDBSCAN saw it, and where it lies on the map. Zero where there was nothing to lay out.
  Matrix<float> points;
  Matrix<float> map;
  // What a reader should know about an odd corpus.
  std::vector<std::string> notes;
};

// Neighbours, UMAP and HDBSCAN, with BERTopic's defaults. `copies` gives the texts that each embedding stands for, or
// is empty for one each. Equal embeddings are clustered as one point, which leaves a topic that it is far from. With no
// topic but `min_size` texts it becomes a topic of its own. An embedding of zeros has no topic. The order of the rows
// has no effect.
TopicModel find_topics(const Context& context, Directions embeddings, std::span<const std::size_t> copies,
                       const TopicOptions& options = {});

}  // namespace evenhand::topics
