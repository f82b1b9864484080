#pragma once

#include "neural/torch/attention.hpp"

namespace evenhand {

// A decoder's attention to its source that never works out the source's keys and values. Each query is multiplied by
// the keys' matrix instead, attends to the encoder's own vectors, and only its result is multiplied by the values'
// matrix. That is less arithmetic for a reply with fewer tokens than a head is wide, and all layers read the same
// pages.
class SourceAttention {
 public:
  // Both matrices are [heads * head_width, width].
  SourceAttention(const Weights& weights, const Tensor& key, const Tensor& value, std::int64_t head_width);

  // Each past holds the encoder's vectors as one head, as keys and as values. `queries` and the result are
  // [tokens, heads * head_width]. The scores are not scaled.
  Tensor operator()(std::span<Past* const> pasts, const Lengths& lengths, const Tensor& queries) const;

 private:
  // By head.
  std::vector<Linear> keys_;
  std::vector<Linear> values_;
};

}  // namespace evenhand
