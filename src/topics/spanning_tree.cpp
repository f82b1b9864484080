#include "topics/spanning_tree.hpp"

#include <cmath>
#include <limits>
#include <tuple>
#include <unordered_map>

#include "topics/disjoint_sets.hpp"
#include "topics/kd_tree.hpp"
#include "topics/parallel.hpp"

namespace evenhand::topics {
namespace {

constexpr float far_away = std::numeric_limits<float>::infinity();
constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();
constexpr std::size_t tree_block = 2048;

std::vector<float> core_distances(const Context& context, const KdTree& tree, std::size_t neighbours,
                                  std::size_t threads) {
  std::vector<float> cores(tree.range(0).end);
  in_blocks(context, cores.size(), tree_block, threads, [&](std::size_t begin, std::size_t end) {
    std::vector<float> nearest;
    for (auto point = static_cast<std::uint32_t>(begin); point < end; ++point) {
      // A heap, with room for the point itself.
      nearest.assign(neighbours + 1, far_away);
      tree.search(
          point, [&](std::size_t /*node*/, float distance) { return distance < nearest.front(); },
          [&](std::uint32_t other) {
            const float distance = tree.distance(point, other);
            if (distance >= nearest.front()) return;
            std::ranges::pop_heap(nearest);
            nearest.back() = distance;
            std::ranges::push_heap(nearest);
          });
      cores[point] = nearest.front();
    }
  });
  return cores;
}

// Borůvka's method: in each round, every piece of the forest takes its shortest link to another.
class Forest {
 public:
  Forest(const Context& context, const Matrix<float>& points, std::size_t neighbours, std::size_t threads)
      : tree_(points),
        context_(context),
        threads_(threads),
        cores_(core_distances(context, tree_, neighbours, threads)),
        sets_(points.rows()),
        pieces_(points.rows()),
        outgoing_(points.rows()),
        node_pieces_(tree_.nodes()),
        node_cores_(tree_.nodes(), far_away) {
    for (std::size_t point = 0; point < outgoing_.size(); ++point) outgoing_[point].length = cores_[point];
  }

  std::vector<Link> grow() {
    std::vector<Link> links;
    while (links.size() + 1 < pieces_.size()) {
      label_pieces();
      in_blocks(context_, pieces_.size(), tree_block, threads_,
                [&](std::size_t begin, std::size_t end) { find_outgoing_links(begin, end); });
      std::vector<std::uint32_t> best(pieces_.size(), none);
      for (std::uint32_t point = 0; point < pieces_.size(); ++point) {
        std::uint32_t& own = best[pieces_[point]];
        if (outgoing_[point].to != none && (own == none || outgoing_[point].length < outgoing_[own].length))
          own = point;
      }
      for (const std::uint32_t point : best) {
        if (point == none || sets_.root_of(point) == sets_.root_of(outgoing_[point].to)) continue;
        sets_.put_under(sets_.root_of(point), sets_.root_of(outgoing_[point].to));
        links.push_back(
            {tree_.original(point), tree_.original(outgoing_[point].to), std::sqrt(double{outgoing_[point].length})});
      }
    }
    return links;
  }

 private:
  // A point's shortest link out of its piece. Where `to` is none, only a bound below that link's length.
  struct OutgoingLink {
    std::uint32_t to = none;
    float length = 0;
  };

  void label_pieces() {
    for (std::uint32_t point = 0; point < pieces_.size(); ++point) pieces_[point] = sets_.root_of(point);
    for (std::size_t node = tree_.nodes(); node-- > 0;) {
      if (!tree_.is_leaf(node)) {
        node_pieces_[node] =
            node_pieces_[2 * node + 1] == node_pieces_[2 * node + 2] ? node_pieces_[2 * node + 1] : none;
        node_cores_[node] = std::min(node_cores_[2 * node + 1], node_cores_[2 * node + 2]);
        continue;
      }
      const auto [begin, end] = tree_.range(node);
      node_pieces_[node] = pieces_[begin];
      for (std::uint32_t point = begin; point < end; ++point) {
        if (pieces_[point] != pieces_[begin]) node_pieces_[node] = none;
        node_cores_[node] = std::min(node_cores_[node], cores_[point]);
      }
    }
  }

  // A block prunes by its own finds alone: by other threads', the choice among equal links would vary.
  void find_outgoing_links(std::size_t begin, std::size_t end) {
    std::unordered_map<std::uint32_t, float> shortest;
    for (std::size_t point = begin; point < end; ++point) {
      OutgoingLink& link = outgoing_[point];
      if (link.to != none && pieces_[link.to] == pieces_[point]) link.to = none;
      float& limit = shortest.try_emplace(pieces_[point], far_away).first->second;
      if (link.to != none) limit = std::min(limit, link.length);
    }
    for (auto point = static_cast<std::uint32_t>(begin); point < end; ++point) {
      float& limit = shortest[pieces_[point]];
      if (outgoing_[point].to != none || outgoing_[point].length >= limit) continue;
      outgoing_[point] = outgoing_link_of(point, limit);
      limit = outgoing_[point].length;
    }
  }

  OutgoingLink outgoing_link_of(std::uint32_t point, float limit) const {
    const std::uint32_t piece = pieces_[point];
    const float least = outgoing_[point].length;
    OutgoingLink shortest{none, limit};
    tree_.search(
        point,
        [&](std::size_t node, float distance) {
          return node_pieces_[node] != piece && std::max({distance, least, node_cores_[node]}) < shortest.length;
        },
        [&](std::uint32_t other) {
          if (pieces_[other] == piece) return;
          const float length = std::max({tree_.distance(point, other), cores_[point], cores_[other]});
          if (length < shortest.length) shortest = {other, length};
        });
    return shortest;
  }

  KdTree tree_;
  Context context_;
  std::size_t threads_;
  std::vector<float> cores_;
  DisjointSets sets_;
  std::vector<std::uint32_t> pieces_;
  std::vector<OutgoingLink> outgoing_;
  // The one piece that holds all of a node's points, if one does, and their least core distance.
  std::vector<std::uint32_t> node_pieces_;
  std::vector<float> node_cores_;
};

}  // namespace

std::vector<Link> reachability_tree(const Context& context, const Matrix<float>& points, std::size_t neighbours,
                                    std::size_t threads) {
  std::vector<Link> links = Forest(context, points, neighbours, threads).grow();
  // Many links are as long as one point's core distance. Of those, the one between the nearest points goes first,
  // which agrees with the hdbscan package more often than a random order does.
  const auto apart = [&](const Link& link) {
    float sum = 0;
    for (std::size_t i = 0; i < points.columns(); ++i)
      sum += (points[link.a][i] - points[link.b][i]) * (points[link.a][i] - points[link.b][i]);
    return sum;
  };
  std::ranges::sort(links, [&](const Link& x, const Link& y) {
    return x.length != y.length ? x.length < y.length : std::tuple(apart(x), x.a, x.b) < std::tuple(apart(y), y.a, y.b);
  });
  return links;
}

}  // namespace evenhand::topics
