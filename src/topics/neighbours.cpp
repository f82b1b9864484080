#include "topics/neighbours.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <numeric>
#include <thread>
#include <utility>

#include "base/random.hpp"
#include "topics/parallel.hpp"
#include "topics/partition.hpp"

namespace evenhand::topics {
namespace {

constexpr std::size_t exact_up_to = 4096;
constexpr std::size_t trees = 8;
constexpr std::size_t leaf_size = 48;
constexpr std::size_t most_rounds = 12;
// Descent ends when a round replaces fewer than this share of the neighbours.
constexpr double settled_share = 0.002;
constexpr std::size_t query_block = 256;

constexpr Neighbour no_neighbour{std::numeric_limits<std::int32_t>::max(), std::numeric_limits<std::uint32_t>::max()};

// The nearest of all that each point was offered. That is the same in any order of offers, so threads need only keep
// out of each other's rows.
class Nearest {
 public:
  Nearest(std::size_t points, std::size_t count)
      : rows_(points, count, no_neighbour), is_new_(points, count), limits_(points), locks_(points) {
    for (auto& limit : limits_) limit = no_neighbour.distance;
  }

  void offer(std::uint32_t point, Neighbour other) {
    if (other.distance <= limits_[point].load(std::memory_order_relaxed)) insert(point, other);
  }

  Matrix<Neighbour>& rows() { return rows_; }
  // Whether each neighbour has yet to be compared with the others.
  Matrix<std::uint8_t>& is_new() { return is_new_; }

 private:
  void insert(std::uint32_t point, Neighbour other) {
    while (locks_[point].test_and_set(std::memory_order_acquire)) std::this_thread::yield();
    const auto row = rows_[point];
    const auto place = static_cast<std::size_t>(std::ranges::lower_bound(row, other) - row.begin());
    if (place < row.size() && row[place] != other) {
      const auto flags = is_new_[point];
      for (std::size_t i = row.size() - 1; i > place; --i) {
        row[i] = row[i - 1];
        flags[i] = flags[i - 1];
      }
      row[place] = other;
      flags[place] = 1;
      limits_[point].store(row.back().distance, std::memory_order_relaxed);
    }
    locks_[point].clear(std::memory_order_release);
  }

  Matrix<Neighbour> rows_;
  Matrix<std::uint8_t> is_new_;
  std::vector<std::atomic<std::int32_t>> limits_;
  std::vector<std::atomic_flag> locks_;
};

// Offers each of the members from `begin` to `end` to every later one, and back.
EVENHAND_VECTORISED void compare_pairs(const Directions& points, std::span<const std::uint32_t> members,
                                       std::size_t begin, std::size_t end, Nearest& nearest) {
  for (std::size_t i = begin; i < end; ++i) {
    for (std::size_t j = i + 1; j < members.size(); ++j) {
      const std::int32_t distance = squared_distance(points[members[i]], points[members[j]]);
      nearest.offer(members[i], {distance, members[j]});
      nearest.offer(members[j], {distance, members[i]});
    }
  }
}

void start_from_trees(const Context& context, const Directions& points, const NeighbourOptions& options,
                      Nearest& nearest) {
  in_blocks(context, trees, 1, options.threads, [&](std::size_t tree, std::size_t /*end*/) {
    const Partition leaves = partition(points, leaf_size, Random(options.seed + tree, "neighbours"));
    for (std::size_t leaf = 0; leaf + 1 < leaves.bounds.size(); ++leaf) {
      const std::size_t size = leaves.bounds[leaf + 1] - leaves.bounds[leaf];
      compare_pairs(points, std::span(leaves.order).subspan(leaves.bounds[leaf], size), 0, size, nearest);
    }
  });
  // A point that only fell into small leaves still needs a full row.
  for (std::uint32_t point = 0; point < points.rows(); ++point) {
    for (std::size_t step = 1; nearest.rows()[point].back() == no_neighbour; ++step) {
      const auto other = static_cast<std::uint32_t>((point + step) % points.rows());
      nearest.offer(point, {squared_distance(points[point], points[other]), other});
    }
  }
}

// Up to a fixed number of points for each point, drawn evenly from those that are added.
class Reservoirs {
 public:
  Reservoirs(std::size_t points, std::size_t size) : kept_(points, size), seen_(points) {}

  void add(std::uint32_t point, std::uint32_t other, Random& random) {
    const std::size_t seen = seen_[point]++;
    const std::size_t place = seen < kept_.columns() ? seen : random.below(seen + 1);
    if (place < kept_.columns()) kept_[point][place] = other;
  }

  std::span<const std::uint32_t> of(std::size_t point) const {
    return kept_[point].first(std::min<std::size_t>(seen_[point], kept_.columns()));
  }

 private:
  Matrix<std::uint32_t> kept_;
  std::vector<std::uint32_t> seen_;
};

// Compares each point's neighbours, and those whose neighbour it is, with each other. Returns false once too few are
// new for that to be worth it.
bool descend(const Context& context, const Directions& points, const NeighbourOptions& options, Random& random,
             Nearest& nearest) {
  const std::size_t count = nearest.rows().columns();
  Reservoirs fresh(points.rows(), 2 * count);
  Reservoirs known(points.rows(), 2 * count);
  double new_count = 0;
  for (std::uint32_t point = 0; point < points.rows(); ++point) {
    for (std::size_t i = 0; i < count; ++i) {
      const bool is_new = std::exchange(nearest.is_new()[point][i], 0) != 0;
      const std::uint32_t other = nearest.rows()[point][i].point;
      (is_new ? fresh : known).add(point, other, random);
      (is_new ? fresh : known).add(other, point, random);
      new_count += is_new ? 1 : 0;
    }
  }
  if (new_count < settled_share * static_cast<double>(points.rows() * count)) return false;
  in_blocks(context, points.rows(), query_block, options.threads, [&](std::size_t begin, std::size_t end) {
    std::vector<std::uint32_t> members;
    const auto add = [&](std::span<const std::uint32_t> others) {
      for (const std::uint32_t other : others) {
        if (std::ranges::find(members, other) != members.end()) continue;
        members.push_back(other);
        __builtin_prefetch(points[other].data());
      }
      return members.size();
    };
    for (std::size_t point = begin; point < end; ++point) {
      members.clear();
      const std::size_t new_members = add(fresh.of(point));
      if (new_members == 0) continue;
      add(known.of(point));
      compare_pairs(points, members, 0, new_members, nearest);
    }
  });
  return true;
}

}  // namespace

Matrix<Neighbour> nearest_neighbours(const Context& context, const Directions& points,
                                     const NeighbourOptions& options) {
  Nearest nearest(points.rows(), options.count);
  if (points.rows() <= exact_up_to) {
    std::vector<std::uint32_t> all(points.rows());
    std::iota(all.begin(), all.end(), 0);
    in_blocks(context, all.size(), 32, options.threads,
              [&](std::size_t begin, std::size_t end) { compare_pairs(points, all, begin, end, nearest); });
    return std::move(nearest.rows());
  }
  Progress progress(context, "finding neighbours", 1 + most_rounds);
  start_from_trees(context, points, options, nearest);
  progress.advance();
  Random random(options.seed, "descent");
  std::size_t round = 0;
  for (; round < most_rounds && descend(context, points, options, random, nearest); ++round) progress.advance();
  progress.advance(most_rounds - round);
  return std::move(nearest.rows());
}

}  // namespace evenhand::topics
