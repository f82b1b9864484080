#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "topics/neighbours.hpp"

// UMAP joins every point to its nearest others, however far they are. One stray text does a topic little harm, but
// sixty copies of "No comment" would take it over.
namespace evenhand::topics {

// The squared distance between two points that are unrelated: the upper quartile, among a sample.
std::int32_t unrelated_distance(const Directions& points);

struct RepeatedTexts {
  // How many texts each point stands for.
  std::span<const std::size_t> counts;
  std::int32_t unrelated_distance = 0;
  // Fewest texts that make a topic.
  std::size_t min_size = 10;
};

// Takes each repeated text out of a topic that it is far from, with any texts that are nearly the same. Together they
// get a new label if they are enough for a topic, and else none.
void separate_repeated_texts(std::vector<int>& labels, const Matrix<Neighbour>& neighbours, const RepeatedTexts& texts);

}  // namespace evenhand::topics
