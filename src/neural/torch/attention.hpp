#pragma once

#include "neural/torch/layers.hpp"

namespace evenhand {

// [tokens, heads * head_width] as [1, heads, tokens, head_width], the form that all of this file takes.
Tensor by_head(const Tensor& x, std::int64_t head_width);
kernels::HeadsView view_of(const Tensor& heads);

// A learnt bias for each head by the distance between two tokens, in buckets that widen with distance.
struct DistanceBias {
  enum class Direction { both, backward };

  // [heads, 2 * context - 1], from the furthest key before a query to the furthest after it.
  Tensor by_distance;

  static DistanceBias read(const Weights& weights, const std::string& name, const Architecture& architecture,
                           Direction direction);
  // [1, heads, queries, keys], where the queries are the last of the keys.
  Tensor operator()(std::int64_t queries, std::int64_t keys) const;
};

struct AttentionOptions {
  // Unset: one over the root of the head's width.
  std::optional<double> scale;
  // Whether the queries are the last of the keys, and see none that come after them.
  bool causal = false;
  // With `causal`, the most keys that a query sees; zero for all.
  std::int64_t window = 0;
  // Added to the scores. Without `causal`, the queries are the first of the keys.
  const DistanceBias* bias = nullptr;
};

// The lengths of sequences that lie end to end.
using Lengths = std::vector<std::int64_t>;

// One sequence's keys and values in one layer: in pages where our kernels run, and else in tensors.
struct Past {
  // Its length counts for both forms.
  kernels::Pages paged;
  // These may have room beyond the length.
  Tensor keys;
  Tensor values;

  // Shares the memory. Neither writes over what the other holds.
  Past first(std::int64_t length) const;
};

// Adds to each past its sequence's keys and values.
void remember(std::span<Past* const> pasts, const Lengths& lengths, const Tensor& keys, const Tensor& values);

// Each sequence's attention to its past, as [queries, heads * head_width]. Keys and values may have fewer heads.
Tensor attend(std::span<Past* const> pasts, const Lengths& lengths, const Tensor& queries,
              const AttentionOptions& options);

// The same, for keys and values that are not needed again.
Tensor attend_each(const Tensor& queries, const Lengths& query_lengths, const Tensor& keys, const Tensor& values,
                   const Lengths& key_lengths, const AttentionOptions& options);

}  // namespace evenhand
