#include "neural/kernels/attention_gradients.hpp"

#include <limits>

#include "neural/kernels/tile.hpp"

// The weights are worked out again for a block of queries at a time, so that none need be kept from the forward pass.

namespace evenhand::kernels {
namespace {

// A query is one head of one token.
constexpr std::int64_t block_queries = 48;

// Adds `a`, whose rows are `stride` apart, times `b`, which is `depth` rows of one panel, to `rows` rows of one panel.
void add_to_panel(float* sums, std::int64_t rows, const float* a, std::int64_t stride, const float* b,
                  std::int64_t depth) {
  for (std::int64_t row = 0; row < rows; row += float_rows) {
    with_rows<float_rows>(rows - row,
                          [&]<int Rows> { add_to_sums<Rows>(sums + row * panel, a + row * stride, stride, b, depth); });
  }
}

// A matrix of zeros, cut into panels of columns that each lie together.
class Panels {
 public:
  Panels(std::int64_t rows, std::int64_t columns)
      : rows_(rows), values_(aligned<float>(blocks_of(columns, panel) * rows * panel)) {
    clear(columns);
  }

  float* at(std::int64_t row, std::int64_t column) const {
    return values_.get() + (column / panel * rows_ + row) * panel + column % panel;
  }
  void clear(std::int64_t columns) const {
    std::fill_n(values_.get(), blocks_of(columns, panel) * rows_ * panel, 0.0F);
  }

 private:
  std::int64_t rows_;
  std::shared_ptr<float> values_;
};

// Where a sequence's queries and keys are in the batch.
struct Placed {
  std::int64_t first_query = 0;
  std::int64_t queries = 0;
  std::int64_t first_key = 0;
  std::int64_t keys = 0;
};

// One sequence's work for one head of keys.
class HeadBackward {
 public:
  HeadBackward(const AttentionBackward& work, const Placed& sequence, std::int64_t key_head)
      : work_(work),
        sequence_(sequence),
        key_head_(key_head),
        width_(work.keys.width),
        group_(work.queries.heads / work.keys.heads),
        keys_by_row_(sequence.keys, width_),
        keys_(width_, sequence.keys),
        values_(width_, sequence.keys),
        of_keys_(width_, sequence.keys),
        of_values_(width_, sequence.keys),
        weights_(block_queries, sequence.keys),
        of_scores_(block_queries, sequence.keys),
        of_queries_(block_queries, width_),
        queries_(width_),
        of_result_(width_) {}

  void run() {
    for (std::int64_t key = 0; key < sequence_.keys; ++key) {
      const float* from_keys = work_.keys.at(sequence_.first_key + key, key_head_);
      const float* from_values = work_.values.at(sequence_.first_key + key, key_head_);
      for (std::int64_t i = 0; i < width_; ++i) {
        keys_.at(0, key)[i * panel] = from_keys[i];
        values_.at(0, key)[i * panel] = from_values[i];
      }
      for (std::int64_t i = 0; i < width_; i += lanes)
        store(keys_by_row_.at(key, i), load_some(from_keys + i, width_ - i));
    }
    const std::int64_t queries = sequence_.queries * group_;
    for (std::int64_t first = 0; first < queries; first += block_queries)
      run_block(first, std::min(block_queries, queries - first));
    for (std::int64_t key = 0; key < sequence_.keys; ++key) {
      const std::int64_t start = ((sequence_.first_key + key) * work_.keys.heads + key_head_) * width_;
      for (std::int64_t i = 0; i < width_; ++i) {
        work_.of_keys[start + i] = of_keys_.at(0, key)[i * panel];
        work_.of_values[start + i] = of_values_.at(0, key)[i * panel];
      }
    }
  }

 private:
  // A vector for each query of a block, both ways round.
  struct BlockVectors {
    explicit BlockVectors(std::int64_t width) : rows(block_queries * width), columns(rows.size()) {}
    std::vector<float> rows;
    std::vector<float> columns;
  };

  void put(BlockVectors& vectors, std::int64_t row, const float* from, float factor) const {
    for (std::int64_t i = 0; i < width_; ++i)
      vectors.rows[row * width_ + i] = vectors.columns[i * block_queries + row] = from[i] * factor;
  }

  std::int64_t token_of(std::int64_t query) const { return sequence_.first_query + query / group_; }
  std::int64_t head_of(std::int64_t query) const { return key_head_ * group_ + query % group_; }
  // In the dense result, and in the queries' gradient.
  std::int64_t start_of(std::int64_t query) const {
    return (token_of(query) * work_.queries.heads + head_of(query)) * width_;
  }
  std::int64_t keys_until(std::int64_t query) const { return sequence_.keys - sequence_.queries + query / group_ + 1; }

  void run_block(std::int64_t first, std::int64_t rows) {
    for (std::int64_t row = 0; row < rows; ++row) {
      put(queries_, row, work_.queries.at(token_of(first + row), head_of(first + row)), work_.scale);
      put(of_result_, row, work_.of_result + start_of(first + row), 1);
    }
    const std::int64_t keys = keys_until(first + rows - 1);
    weights_.clear(keys);
    of_scores_.clear(keys);
    of_queries_.clear(width_);
    for (std::int64_t key = 0; key < keys; key += panel) {
      add_to_panel(weights_.at(0, key), rows, queries_.rows.data(), width_, keys_.at(0, key), width_);
      add_to_panel(of_scores_.at(0, key), rows, of_result_.rows.data(), width_, values_.at(0, key), width_);
    }
    for (std::int64_t row = 0; row < rows; ++row)
      through_softmax(row, keys_until(first + row), blocks_of(keys, panel) * panel);
    for (std::int64_t key = 0; key < keys; key += panel) {
      add_to_panel(of_values_.at(0, key), width_, of_result_.columns.data(), block_queries, weights_.at(0, key), rows);
      add_to_panel(of_keys_.at(0, key), width_, queries_.columns.data(), block_queries, of_scores_.at(0, key), rows);
      for (std::int64_t i = 0; i < width_; i += panel) {
        add_to_panel(of_queries_.at(0, i), rows, of_scores_.at(0, key), panel, keys_by_row_.at(key, i),
                     std::min(panel, keys - key));
      }
    }
    for (std::int64_t row = 0; row < rows; ++row) {
      float* to = work_.of_queries + start_of(first + row);
      for (std::int64_t i = 0; i < width_; i += lanes)
        store_some(to + i, load(of_queries_.at(row, i)) * work_.scale, width_ - i);
    }
  }

  // Turns a row's scores into weights, and the weights' gradients into the scores'. It sees the keys before `seen`.
  void through_softmax(std::int64_t row, std::int64_t seen, std::int64_t end) const {
    constexpr float unseen = -std::numeric_limits<float>::infinity();
    for (std::int64_t key = 0; work_.window > 0 && key < seen - work_.window; ++key) *weights_.at(row, key) = unseen;
    for (std::int64_t key = seen; key < end; ++key) *weights_.at(row, key) = unseen;
    Floats tops = all(unseen);
    for (std::int64_t key = 0; key < end; key += lanes) tops = larger(tops, load(weights_.at(row, key)));
    const float top = largest_of(tops);
    Floats total = all(0);
    Floats weighted = all(0);
    for (std::int64_t key = 0; key < end; key += lanes) {
      const Floats weight = softmax_weight(load(weights_.at(row, key)) - top);
      store(weights_.at(row, key), weight);
      total += weight;
      weighted = multiply_add(weight, load(of_scores_.at(row, key)), weighted);
    }
    const float share = 1 / sum_of(total);
    const float mean = sum_of(weighted) * share;
    for (std::int64_t key = 0; key < end; key += lanes) {
      const Floats weight = load(weights_.at(row, key)) * share;
      store(weights_.at(row, key), weight);
      store(of_scores_.at(row, key), weight * (load(of_scores_.at(row, key)) - mean));
    }
  }

  const AttentionBackward& work_;
  Placed sequence_;
  std::int64_t key_head_;
  std::int64_t width_;
  std::int64_t group_;
  Panels keys_by_row_;
  // These six have a column for each key.
  Panels keys_;
  Panels values_;
  Panels of_keys_;
  Panels of_values_;
  Panels weights_;
  Panels of_scores_;
  Panels of_queries_;
  BlockVectors queries_;
  BlockVectors of_result_;
};

}  // namespace

void attention_gradients(const AttentionBackward& work, Parallel parallel) {
  std::vector<Placed> sequences;
  Placed last;
  for (std::size_t i = 0; i < work.query_lengths.size(); ++i) {
    last = {last.first_query + last.queries, work.query_lengths[i], last.first_key + last.keys, work.key_lengths[i]};
    sequences.push_back(last);
  }
  parallel(std::ssize(sequences) * work.keys.heads, [&](std::int64_t task) {
    HeadBackward(work, sequences[task / work.keys.heads], task % work.keys.heads).run();
  });
}

}  // namespace evenhand::kernels
