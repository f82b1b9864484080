#include "neural/kernels/whole_attention.hpp"

#include <limits>

#include "neural/kernels/tile.hpp"

// An encoder's attention. Each lane of a register is a query, so that its softmax never reads across lanes, which is
// most of the work on a short text.

namespace evenhand::kernels {
namespace {

// One head of one sequence.
class Head {
 public:
  Head(const WholeSequences& sequences, const Attention& attention, std::int64_t head, std::int64_t first_key,
       std::int64_t length)
      : attention_(attention),
        head_(head),
        length_(length),
        width_(attention.queries.width),
        padded_(blocks_of(width_, panel) * panel) {
    thread_local std::vector<Tile<1>> room;
    room.resize(std::max<std::size_t>(room.size(), 2 * length * padded_ / panel + length + padded_));
    keys_ = reinterpret_cast<float*>(room.data());
    values_ = keys_ + length * padded_;
    scores_ = values_ + length * padded_;
    queries_ = scores_ + length * panel;
    for (std::int64_t key = 0; key < length; ++key) {
      const float* own_key = sequences.keys.at(first_key + key, head);
      const float* value = sequences.values.at(first_key + key, head);
      for (std::int64_t i = 0; i < padded_; i += lanes) {
        store(keys_ + key * padded_ + i, load_some(own_key + i, width_ - i));
        store(values_ + (i / panel * length + key) * panel + i % panel, load_some(value + i, width_ - i));
      }
    }
  }

  // Up to a panel of queries, from the batch's token `last` backwards, so that their biases lie in the order of lanes.
  void attend(std::int64_t last, std::int64_t last_position, std::int64_t count) {
    for (std::int64_t lane = 0; lane < panel; lane += lanes) {
      for (std::int64_t i = 0; i < width_; i += lanes) {
        std::array<Floats, lanes> square;
#pragma GCC unroll 16
        for (int row = 0; row < lanes; ++row) {
          const float* query = attention_.queries.at(last - std::min(lane + row, count - 1), head_);
          square[row] = load_some(query + i, width_ - i) * attention_.scale;
        }
        transpose(square);
#pragma GCC unroll 16
        for (int row = 0; row < lanes; ++row) store(queries_ + (i + row) * panel + lane, square[row]);
      }
    }
    for (std::int64_t key = 0; key < length_; key += float_rows) {
      with_rows<float_rows>(length_ - key, [&]<int Rows> {
        Tile<Rows> tile{};
        add_product<Rows>(tile, keys_ + key * padded_, padded_, queries_, width_);
        store_tile<Rows>(tile, scores_ + key * panel, panel);
      });
    }
    std::array<float, panel> factors;
    for (std::int64_t lane = 0; lane < count; lane += lanes)
      store(&factors[lane], 1 / weigh(lane, last_position - lane, count - lane));
    for (std::int64_t lane = 0; lane < count; lane += float_rows)
      with_rows<float_rows>(count - lane, [&]<int Rows> { gather<Rows>(lane, last - lane, &factors[lane]); });
  }

 private:
  // Turns the scores of one register of queries into weights, of which the largest is 1. Returns their totals.
  Floats weigh(std::int64_t lane, std::int64_t position, std::int64_t count) {
    float* const scores = scores_ + lane;
    const std::int64_t length = length_;
    if (attention_.bias != nullptr) {
      const float* bias = attention_.bias + head_ * attention_.bias_stride - position;
      for (std::int64_t key = 0; key < length; ++key)
        store(scores + key * panel, load(scores + key * panel) + load_some(bias + key, count));
    }
    Floats top = all(-std::numeric_limits<float>::infinity());
    for (std::int64_t key = 0; key < length; ++key) top = larger(top, load(scores + key * panel));
    Floats total = all(0);
    for (std::int64_t key = 0; key < length; ++key) {
      const Floats weight = softmax_weight(load(scores + key * panel) - top);
      store(scores + key * panel, weight);
      total += weight;
    }
    return total;
  }

  template <int Rows>
  void gather(std::int64_t lane, std::int64_t token, const float* factors) const {
    for (std::int64_t column = 0; column < width_; column += panel) {
      Tile<Rows> tile{};
      add_product<Rows, panel>(tile, scores_ + lane, 1, values_ + column * length_, length_);
      store_scaled<Rows>(tile, width_ - column, [&](int i) {
        const std::int64_t row = (token - i) * attention_.queries.heads + head_;
        return std::pair(attention_.result + row * width_ + column, factors[i]);
      });
    }
  }

  const Attention& attention_;
  std::int64_t head_;
  std::int64_t length_;
  std::int64_t width_;
  // The width in whole panels.
  std::int64_t padded_;
  // [key][width], [part of the width][key][panel], [key][query] and [width][query].
  float* keys_;
  float* values_;
  float* scores_;
  float* queries_;
};

}  // namespace

void attend_to_whole(const WholeSequences& sequences, const Attention& attention, Parallel parallel) {
  std::vector<std::array<std::int64_t, 2>> starts{{0, 0}};
  for (std::size_t i = 0; i < sequences.key_lengths.size(); ++i)
    starts.push_back({starts[i][0] + sequences.query_lengths[i], starts[i][1] + sequences.key_lengths[i]});
  // A task takes neighbouring heads, which share pages of memory.
  constexpr std::int64_t heads_a_task = 4;
  const std::int64_t heads = attention.queries.heads;
  const std::int64_t parts = blocks_of(heads, heads_a_task);
  parallel(std::ssize(sequences.key_lengths) * parts, [&](std::int64_t task) {
    const auto [first_query, first_key] = starts[task / parts];
    const std::int64_t queries = sequences.query_lengths[task / parts];
    for (std::int64_t number = task % parts * heads_a_task; number < std::min(heads, (task % parts + 1) * heads_a_task);
         ++number) {
      Head head(sequences, attention, number, first_key, sequences.key_lengths[task / parts]);
      for (std::int64_t first = 0; first < queries; first += panel) {
        const std::int64_t end = std::min(queries, first + panel);
        head.attend(first_query + end - 1, end - 1, end - first);
      }
    }
  });
}

}  // namespace evenhand::kernels
