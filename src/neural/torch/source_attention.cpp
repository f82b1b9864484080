#include "neural/torch/source_attention.hpp"

#include <ATen/ops/cat.h>

namespace evenhand {
namespace {

// Each layer reads its own share of the columns.
Tensor side_by_side(const std::vector<Linear>& layers, const Tensor& x) {
  std::vector<Tensor> parts = x.chunk(std::ssize(layers), 1);
  for (std::size_t i = 0; i < layers.size(); ++i) parts[i] = layers[i](parts[i]);
  return at::cat(parts, 1);
}

}  // namespace

SourceAttention::SourceAttention(const Weights& weights, const Tensor& key, const Tensor& value,
                                 std::int64_t head_width) {
  for (const Tensor& head : key.split(head_width)) keys_.emplace_back(weights, head.t());
  for (const Tensor& head : value.split(head_width)) values_.emplace_back(weights, head);
}

Tensor SourceAttention::operator()(std::span<Past* const> pasts, const Lengths& lengths, const Tensor& queries) const {
  const Tensor wide = side_by_side(keys_, queries);
  return side_by_side(values_, attend(pasts, lengths, by_head(wide, wide.size(1) / std::ssize(keys_)), {.scale = 1}));
}

}  // namespace evenhand
