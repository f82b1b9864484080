#include "topics/topics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "base/text.hpp"
#include "topics/partition.hpp"
#include "topics/projection.hpp"
#include "topics/repeated_texts.hpp"
#include "topics/umap.hpp"

namespace evenhand::topics {
namespace {

constexpr std::size_t dimensions = 5;
constexpr std::uint32_t no_point = std::numeric_limits<std::uint32_t>::max();

// The distinct embeddings, in an order that only their values decide.
struct Distinct {
  Directions points;
  // For each row of the input.
  std::vector<std::uint32_t> point_of;
};

Distinct distinct_of(Directions embeddings, std::uint64_t seed) {
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < embeddings.rows(); ++row) {
    if (std::ranges::any_of(embeddings[row], [](std::int16_t value) { return value != 0; })) rows.push_back(row);
  }
  std::ranges::sort(rows, [&](std::uint32_t a, std::uint32_t b) {
    return std::ranges::lexicographical_compare(embeddings[a], embeddings[b]);
  });
  Distinct distinct{.point_of = std::vector(embeddings.rows(), no_point)};
  std::vector<std::uint32_t> firsts;
  for (const std::uint32_t row : rows) {
    if (firsts.empty() || !std::ranges::equal(embeddings[row], embeddings[firsts.back()])) firsts.push_back(row);
    distinct.point_of[row] = static_cast<std::uint32_t>(firsts.size() - 1);
  }
  embeddings = embeddings.rows_at(firsts);

  // With near points near in memory, the later steps mostly stay in the cache.
  const std::vector<std::uint32_t> order = partition(embeddings, 16, Random(seed, "order")).order;
  distinct.points = embeddings.rows_at(order);
  std::vector<std::uint32_t> places(order.size());
  for (std::uint32_t place = 0; place < order.size(); ++place) places[order[place]] = place;
  for (std::uint32_t& point : distinct.point_of) point = point == no_point ? point : places[point];
  return distinct;
}

// Renumbers the labels by size, and returns the sizes.
std::vector<std::size_t> number_by_size(std::vector<int>& labels, const std::vector<std::size_t>& texts,
                                        std::size_t min_size) {
  std::vector<std::size_t> sizes(labels.empty() ? 0 : std::ranges::max(labels) + 1);
  for (std::size_t point = 0; point < labels.size(); ++point) {
    if (labels[point] == no_topic && texts[point] >= min_size) {
      labels[point] = static_cast<int>(sizes.size());
      sizes.push_back(0);
    }
    if (labels[point] != no_topic) sizes[labels[point]] += texts[point];
  }
  std::vector<int> ranked(sizes.size());
  std::iota(ranked.begin(), ranked.end(), 0);
  std::ranges::stable_sort(ranked, std::greater{}, [&](int label) { return sizes[label]; });
  std::vector<int> numbers(sizes.size());
  for (std::size_t rank = 0; rank < ranked.size(); ++rank) numbers[ranked[rank]] = static_cast<int>(rank);
  for (int& label : labels) label = label == no_topic ? label : numbers[label];
  std::ranges::sort(sizes, std::greater{});
  return sizes;
}

Matrix<float> for_each_row(const Matrix<float>& of_points, const std::vector<std::uint32_t>& point_of) {
  Matrix<float> rows(point_of.size(), of_points.columns());
  for (std::size_t row = 0; row < point_of.size(); ++row) {
    if (point_of[row] != no_point) std::ranges::copy(of_points[point_of[row]], rows[row].begin());
  }
  return rows;
}

}  // namespace

TopicModel find_topics(const Context& context, Directions embeddings, std::span<const std::size_t> copies,
                       const TopicOptions& options) {
  Distinct distinct = distinct_of(std::move(embeddings), options.seed);
  const std::size_t count = distinct.points.rows();
  std::vector<std::size_t> texts(count);
  for (std::size_t row = 0; row < distinct.point_of.size(); ++row) {
    if (distinct.point_of[row] != no_point) texts[distinct.point_of[row]] += copies.empty() ? 1 : copies[row];
  }

  TopicModel model;
  Matrix<float> points(count, dimensions);
  Matrix<float> map(count, options.with_map ? 2 : 0);
  Matrix<Neighbour> neighbours;
  const RepeatedTexts repeated{texts, unrelated_distance(distinct.points), options.min_size};
  if (count >= 2) {
    neighbours = nearest_neighbours(context, distinct.points,
                                    {std::min(options.neighbours, count) - 1, options.seed, options.threads});
    const Graph graph = fuzzy_graph(context, neighbours, options.threads);
    const Matrix<float> start =
        principal_components(context, distinct.points, dimensions, Random(options.seed, "axes"), options.threads);
    distinct.points = {};
    points = umap(context, graph, start, {dimensions, options.seed, options.threads});
    if (options.with_map) map = umap(context, graph, start, {2, options.seed, options.threads});
  }
  std::vector<int> labels = hdbscan(context, points, {options.min_size, options.threads});
  if (count < 2 * options.min_size) {
    model.notes.push_back(fmt::format(
        "only {}, and telling topics of {} apart takes {}. Only a text that is repeated {} times is a topic here.",
        counted(count, "distinct text"), options.min_size, 2 * options.min_size, options.min_size));
  } else if (std::ranges::max(labels) == no_topic) {
    model.notes.emplace_back("the texts do not fall into separate topics");
  }

  separate_repeated_texts(labels, neighbours, repeated);
  model.sizes = number_by_size(labels, texts, options.min_size);
  for (const std::uint32_t point : distinct.point_of)
    model.topics.push_back(point == no_point ? no_topic : labels[point]);
  model.points = for_each_row(points, distinct.point_of);
  model.map = for_each_row(map, distinct.point_of);
  return model;
}

}  // namespace evenhand::topics
