#include "topics/umap.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/random.hpp"
#include "topics/parallel.hpp"

namespace evenhand::topics {
namespace {

// One point's coordinates, or one value for each of the eight points that act on it in a step.
using Lanes = float __attribute__((vector_size(32)));
using IntegerLanes = std::int32_t __attribute__((vector_size(32)));
constexpr std::size_t lanes = 8;

// Containers ignore the alignment of a bare vector type.
struct alignas(32) Position {
  Lanes at{};
};

// 1 / (1 + a·d^2b) is UMAP's fit to a minimum distance of 0 and a spread of 1.
constexpr float curve_a = 1.932808F;
constexpr float curve_b = 0.790495F;
constexpr float largest_move = 4;
// A step holds two pulls, since UMAP moves both ends of an edge, and six pushes that weigh as UMAP's five.
constexpr std::size_t pulls = 2;
constexpr std::size_t pushes = lanes - pulls;
constexpr float push_weight = 5.0F / pushes;
// Each epoch draws this many points to push with, so that they stay in the cache at any size.
constexpr std::size_t pool_size = 4096;
constexpr int smoothing_rounds = 20;
constexpr std::size_t block = 512;

// x^curve_b, to about four digits.
[[gnu::always_inline]] inline Lanes power(const Lanes& x) {
  const auto bits = reinterpret_cast<IntegerLanes>(x);
  const Lanes m = reinterpret_cast<Lanes>((bits & 0x007FFFFF) | 0x3F800000) - 1.0F;
  const Lanes log = __builtin_convertvector((bits >> 23) - 127, Lanes) +
                    m * (1.438638F + m * -0.677743F + m * m * (0.321879F + m * -0.082861F));
  const Lanes shifted = log * curve_b + 127.0F;
  const IntegerLanes whole = __builtin_convertvector(shifted, IntegerLanes);
  const Lanes f = shifted - __builtin_convertvector(whole, Lanes);
  return reinterpret_cast<Lanes>(whole << 23) * (1.0F + f * 0.695115F + f * f * (0.227662F + f * 0.077060F));
}

[[gnu::always_inline]] inline Lanes add_pairs(const Lanes& a, const Lanes& b) {
  return __builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14) +
         __builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15);
}

[[gnu::always_inline]] inline Lanes squared_lengths(const std::array<Position, lanes>& v) {
  const auto four = [&](std::size_t i) __attribute__((always_inline)) {
    return add_pairs(add_pairs(v[i].at * v[i].at, v[i + 1].at * v[i + 1].at),
                     add_pairs(v[i + 2].at * v[i + 2].at, v[i + 3].at * v[i + 3].at));
  };
  const Lanes low = four(0);
  const Lanes high = four(4);
  return __builtin_shufflevector(low, high, 0, 1, 2, 3, 8, 9, 10, 11) +
         __builtin_shufflevector(low, high, 4, 5, 6, 7, 12, 13, 14, 15);
}

// The sum of the forces along these offsets: pulls first, then pushes.
[[gnu::always_inline]] inline Lanes force(const std::array<Position, lanes>& offsets) {
  constexpr IntegerLanes is_pull = {-1, -1, 0, 0, 0, 0, 0, 0};
  const Lanes squared = squared_lengths(offsets) + 1e-20F;
  const Lanes powered = power(squared);
  const Lanes above = is_pull ? -2 * curve_a * curve_b * powered : Lanes{} + 2 * curve_b;
  const Lanes sizes = above / ((is_pull ? squared : squared + 0.001F) * (1.0F + curve_a * powered));
  std::array<Position, 2> sums{};
  for (std::size_t i = 0; i < lanes; ++i) {
    Lanes move = sizes[i] * offsets[i].at;
    move = move < largest_move ? move : Lanes{} + largest_move;
    move = move > -largest_move ? move : Lanes{} - largest_move;
    sums[i < pulls ? 0 : 1].at += move;
  }
  return sums[0].at + push_weight * sums[1].at;
}

struct Epoch {
  const Graph* graph;
  std::span<const Position> before;
  std::span<Position> after;
  std::span<const Position> pool;
  float number;
  float rate;
};

// An edge of weight w is due in a share w of the epochs, evenly spread. Returns how many are.
[[gnu::always_inline]] inline std::size_t find_due(const Epoch& epoch, std::size_t point,
                                                   std::vector<std::uint32_t>& due) {
  const auto edges = epoch.graph->from(point);
  if (due.size() <= edges.size()) due.resize(edges.size() + 1);
  std::size_t count = 0;
  for (const Edge& edge : edges) {
    due[count] = edge.to;
    count += static_cast<int>((epoch.number + 1) * edge.weight) != static_cast<int>(epoch.number * edge.weight) ? 1 : 0;
  }
  due[count] = due[0];
  for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(&epoch.before[due[i]]);
  return count;
}

// A step depends on the point's last, so several points take turns, and the processor works on them at once.
EVENHAND_VECTORISED void move_points(const Epoch& epoch, std::size_t begin, std::size_t end, Random random) {
  constexpr std::size_t together = 8;
  std::array<std::vector<std::uint32_t>, together> due;
  std::array<std::size_t, together> counts{};
  for (std::size_t first = begin; first < end; first += together) {
    const std::size_t size = std::min(together, end - first);
    std::size_t steps = 0;
    for (std::size_t i = 0; i < size; ++i) {
      epoch.after[first + i] = epoch.before[first + i];
      counts[i] = find_due(epoch, first + i, due[i]);
      steps = std::max(steps, counts[i]);
    }
    for (std::size_t step = 0; step < steps; ++step) {
      for (std::size_t i = 0; i < size; ++i) {
        if (step >= counts[i]) continue;
        Lanes& at = epoch.after[first + i].at;
        const std::size_t drawn = random.next() % pool_size;
        std::array<Position, lanes> offsets;
        for (std::size_t j = 0; j < pulls; ++j) offsets[j].at = at - epoch.before[due[i][step + j]].at;
        for (std::size_t j = 0; j < pushes; ++j) offsets[pulls + j].at = at - epoch.pool[drawn + j].at;
        at += epoch.rate * force(offsets);
      }
    }
  }
}

// Averaging each point with its neighbours again and again tends to the spectral layout that UMAP starts from, and
// needs no special care for a graph in several pieces.
std::vector<Position> starting_positions(const Context& context, const Graph& graph, const Matrix<float>& start,
                                         const UmapOptions& options) {
  std::vector<Position> positions(graph.points());
  for (std::size_t point = 0; point < positions.size(); ++point) {
    for (std::size_t axis = 0; axis < options.dimensions; ++axis) positions[point].at[axis] = start[point][axis];
  }
  std::vector<Position> next(positions.size());
  for (int round = 0; round < smoothing_rounds; ++round) {
    in_blocks(context, positions.size(), 4 * block, options.threads, [&](std::size_t begin, std::size_t end) {
      for (std::size_t point = begin; point < end; ++point) {
        Lanes sum = positions[point].at;
        float weight = 1;
        for (const Edge& edge : graph.from(point)) {
          sum += edge.weight * positions[edge.to].at;
          weight += edge.weight;
        }
        next[point].at = sum / weight;
      }
    });
    positions.swap(next);
  }
  Random random(options.seed, "jitter");
  for (std::size_t axis = 0; axis < options.dimensions; ++axis) {
    float least = std::numeric_limits<float>::max();
    float most = -least;
    for (const Position& each : positions) {
      least = std::min<float>(least, each.at[axis]);
      most = std::max<float>(most, each.at[axis]);
    }
    const float scale = most > least ? 10 / (most - least) : 0;
    for (Position& each : positions)
      each.at[axis] = (each.at[axis] - least) * scale + static_cast<float>(random.uniform() * 1e-3);
  }
  return positions;
}

}  // namespace

Matrix<float> umap(const Context& context, const Graph& graph, const Matrix<float>& start, const UmapOptions& options) {
  const std::size_t points = graph.points();
  const std::size_t epochs = points <= 10'000 ? 500 : 200;
  std::vector<Position> positions = starting_positions(context, graph, start, options);
  std::vector<Position> next(points);
  std::vector<Position> pool(pool_size + pushes);
  Random random(options.seed, "umap");
  Progress progress(context, "laying out", epochs);
  for (std::size_t number = 0; number < epochs; ++number) {
    for (Position& each : pool) each = positions[random.below(points)];
    const auto done = static_cast<float>(number);
    const Epoch epoch{&graph, positions, next, pool, done, 1 - done / static_cast<float>(epochs)};
    const std::uint64_t seed = random.next();
    in_blocks(context, points, block, options.threads,
              [&](std::size_t begin, std::size_t end) { move_points(epoch, begin, end, Random(seed + begin)); });
    positions.swap(next);
    progress.advance();
  }
  Matrix<float> result(points, options.dimensions);
  for (std::size_t point = 0; point < points; ++point) {
    for (std::size_t axis = 0; axis < options.dimensions; ++axis) result[point][axis] = positions[point].at[axis];
  }
  return result;
}

}  // namespace evenhand::topics
