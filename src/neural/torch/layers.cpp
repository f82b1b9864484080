#include "neural/torch/layers.hpp"

#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/rms_norm.h>
#include <ATen/ops/silu.h>
#include <ATen/ops/tensor.h>

namespace evenhand {
namespace {

Tensor activate(const Tensor& x, Activation activation) {
  if (activation == Activation::relu) return x.relu();
  if (activation == Activation::silu) return at::silu(x);
  return at::gelu(x, activation == Activation::gelu_tanh ? "tanh" : "none");
}

}  // namespace

Linear Linear::read(const Weights& weights, const std::string& name, std::int64_t in, std::int64_t out, Bias bias) {
  Linear layer{.weight = weights.read(name + ".weight", {out, in}), .update = weights.update_to(name, in, out)};
  if (bias == Bias::present) layer.bias = weights.read(name + ".bias", {out});
  return layer;
}

Tensor Linear::operator()(const Tensor& x) const {
  const Tensor y = at::linear(x, weight, bias);
  return update ? y.addmm(at::linear(x, update->down), update->up.t(), 1, update->scale) : y;
}

LayerNorm LayerNorm::read(const Weights& weights, const std::string& name, const Architecture& architecture) {
  return {weights.read(name + ".weight", {architecture.width}), weights.read(name + ".bias", {architecture.width}),
          architecture.epsilon};
}

Tensor LayerNorm::operator()(const Tensor& x) const { return at::layer_norm(x, weight.sizes(), weight, bias, epsilon); }

RmsNorm RmsNorm::read(const Weights& weights, const std::string& name, std::int64_t width, double epsilon) {
  return {weights.read(name + ".weight", {width}), epsilon};
}

Tensor RmsNorm::operator()(const Tensor& x) const { return at::rms_norm(x, weight.sizes(), weight, epsilon); }

Tensor FeedForward::operator()(const Tensor& x) const {
  return down(gate ? activate((*gate)(x), activation).mul(up(x)) : activate(up(x), activation));
}

Linear read_output_layer(const Weights& weights, const Architecture& architecture, const Tensor& embeddings) {
  if (architecture.tied && !weights.has("lm_head.weight")) return {.weight = embeddings};
  return Linear::read(weights, "lm_head", architecture.width, architecture.vocabulary, Bias::none);
}

Tensor to_indices(std::span<const std::int64_t> values, at::Device device) {
  return at::tensor(at::IntArrayRef(values.data(), values.size()), at::kLong).to(device);
}

Tensor look_up(const Tensor& table, std::span<const std::int64_t> ids) {
  for (const std::int64_t id : ids) {
    if (id < 0 || id >= table.size(0)) {
      throw NetworkError(c10::str("its tokenizer does not fit its weights: it gave the id ", id, " for a table of ",
                                  table.size(0), " rows"));
    }
  }
  return table.index_select(0, to_indices(ids, table.device()));
}

OutputRows to_rows(const Tensor& matrix) {
  // A sum is finite only if every term is.
  if (!matrix.sum().isfinite().item<bool>()) {
    throw NetworkError("its outputs are not finite numbers, so its weights are likely damaged");
  }
  const Tensor dense = matrix.cpu().contiguous();
  const float* first = dense.const_data_ptr<float>();
  return {static_cast<std::size_t>(dense.size(1)), {first, first + dense.numel()}};
}

}  // namespace evenhand
