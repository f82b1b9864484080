#include "topics/hdbscan.hpp"

#include <algorithm>
#include <array>

#include "topics/disjoint_sets.hpp"
#include "topics/spanning_tree.hpp"

namespace evenhand::topics {
namespace {

// A node of the single-linkage tree. The points come first, and each later node joins two earlier ones.
struct Node {
  std::array<std::uint32_t, 2> children{};
  std::size_t size = 1;
  // One over the length of the link that joins them.
  double density = 0;
};

std::vector<Node> join(const std::vector<Link>& links) {
  std::vector<Node> nodes(links.size() + 1);
  DisjointSets sets(2 * links.size() + 1);
  for (const Link& link : links) {
    const std::array children = {sets.root_of(link.a), sets.root_of(link.b)};
    for (const std::uint32_t child : children) sets.put_under(child, static_cast<std::uint32_t>(nodes.size()));
    nodes.push_back({children, nodes[children[0]].size + nodes[children[1]].size, 1 / std::max(link.length, 1e-30)});
  }
  return nodes;
}

struct Cluster {
  std::size_t parent = 0;
  double birth = 0;
  double stability = 0;
};

// The clusters, each after its parent, and for each node the last cluster that held it.
struct Condensed {
  std::vector<Cluster> clusters;
  std::vector<std::size_t> holders;
};

Condensed condense(const std::vector<Node>& nodes, std::size_t min_size) {
  Condensed tree{std::vector<Cluster>(1), std::vector<std::size_t>(nodes.size())};
  for (std::size_t number = nodes.size() - 1; nodes[number].size > 1; --number) {
    const Node& node = nodes[number];
    const std::size_t holder = tree.holders[number];
    const auto is_large = [&](std::uint32_t child) { return nodes[child].size >= min_size; };
    const bool splits = std::ranges::all_of(node.children, is_large);
    for (const std::uint32_t child : node.children) {
      tree.holders[child] = holder;
      const bool leaves_here = node.size >= min_size && (splits || !is_large(child));
      if (!leaves_here) continue;
      tree.clusters[holder].stability +=
          (node.density - tree.clusters[holder].birth) * static_cast<double>(nodes[child].size);
      if (!splits) continue;
      tree.holders[child] = tree.clusters.size();
      tree.clusters.push_back({holder, node.density});
    }
  }
  return tree;
}

// For each cluster, the label of the chosen one that it lies in.
std::vector<int> choose(const std::vector<Cluster>& clusters) {
  std::vector<double> below(clusters.size());
  for (std::size_t i = clusters.size() - 1; i > 0; --i)
    below[clusters[i].parent] += std::max(clusters[i].stability, below[i]);
  std::vector<int> labels(clusters.size(), no_topic);
  int count = 0;
  for (std::size_t i = 1; i < clusters.size(); ++i) {
    labels[i] = labels[clusters[i].parent];
    if (labels[i] == no_topic && clusters[i].stability >= below[i]) labels[i] = count++;
  }
  return labels;
}

}  // namespace

std::vector<int> hdbscan(const Context& context, const Matrix<float>& points, const HdbscanOptions& options) {
  std::vector<int> labels(points.rows(), no_topic);
  if (points.rows() < 2 * options.min_size) return labels;
  const Condensed tree =
      condense(join(reachability_tree(context, points, options.min_size, options.threads)), options.min_size);
  const std::vector<int> chosen = choose(tree.clusters);
  for (std::size_t point = 0; point < labels.size(); ++point) labels[point] = chosen[tree.holders[point]];
  return labels;
}

}  // namespace evenhand::topics
