#include "neural/torch/layers.hpp"

#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/rms_norm.h>
#include <ATen/ops/silu.h>
#include <ATen/ops/tensor.h>

#include "neural/torch/processor.hpp"

namespace evenhand {
namespace {

Tensor activate(const Tensor& x, Activation activation) {
  if (activation == Activation::relu) return x.relu();
  if (activation == Activation::silu) return at::silu(x);
  return at::gelu(x, activation == Activation::gelu_tanh ? "tanh" : "none");
}

const float* values_of(const Tensor& dense) { return dense.defined() ? dense.const_data_ptr<float>() : nullptr; }

Tensor dense_or_none(const Tensor& x) { return x.defined() ? x.contiguous() : x; }

Tensor normalised(const Tensor& x, const Tensor& weight, const Tensor& bias, double epsilon) {
  const kernels::Kernels* own = kernels_for(x);
  if (own == nullptr) {
    return bias.defined() ? at::layer_norm(x, weight.sizes(), weight, bias, epsilon)
                          : at::rms_norm(x, weight.sizes(), weight, epsilon);
  }
  const Tensor dense = x.contiguous();
  Tensor y = dense.new_empty(dense.sizes());
  own->normalise({x.numel() / weight.numel(), weight.numel(), values_of(dense), y.data_ptr<float>(), values_of(weight),
                  values_of(bias), static_cast<float>(epsilon)},
                 on_all_threads);
  return y;
}

}  // namespace

Linear::Linear(const Weights& weights, Tensor weight, std::optional<Tensor> bias, std::optional<LowRank> update)
    : out_(weight.size(0)) {
  if (const kernels::Kernels* own = kernels_on(weights.device()); own != nullptr && !weights.are_trained()) {
    packed_ = own->pack({values_of(weight), values_of(bias.value_or(Tensor())), weight.size(1), out_, weight.stride(1),
                         weight.stride(0)},
                        weights.precision(), on_all_threads);
    return;
  }
  weight_ = std::move(weight);
  bias_ = std::move(bias);
  update_ = std::move(update);
}

Linear Linear::read(const Weights& weights, const std::string& name, std::int64_t in, std::int64_t out, Bias bias) {
  return {weights, weights.read(name + ".weight", {out, in}),
          bias == Bias::present ? std::optional(weights.read(name + ".bias", {out})) : std::nullopt,
          weights.update_to(name, in, out)};
}

Tensor Linear::operator()(const Tensor& x, const Then& then) const {
  if (packed_) {
    Tensor y = x.new_empty({x.size(0), out_});
    packed_->multiply({x.size(0), values_of(x.contiguous()), y.data_ptr<float>(), then.activation,
                       values_of(dense_or_none(then.times)), values_of(dense_or_none(then.plus))},
                      on_all_threads);
    return y;
  }
  Tensor y = at::linear(x, weight_, bias_);
  if (update_) y = y.addmm(at::linear(x, update_->down), update_->up.t(), 1, update_->scale);
  if (then.activation) y = activate(y, *then.activation);
  if (then.times.defined()) y = y.mul(then.times);
  return then.plus.defined() ? y.add(then.plus) : y;
}

LayerNorm LayerNorm::read(const Weights& weights, const std::string& name, const Architecture& architecture) {
  return {weights.read(name + ".weight", {architecture.width}), weights.read(name + ".bias", {architecture.width}),
          architecture.epsilon};
}

Tensor LayerNorm::operator()(const Tensor& x) const { return normalised(x, weight, bias, epsilon); }

RmsNorm RmsNorm::read(const Weights& weights, const std::string& name, std::int64_t width, double epsilon) {
  return {weights.read(name + ".weight", {width}), epsilon};
}

Tensor RmsNorm::operator()(const Tensor& x) const { return normalised(x, weight, {}, epsilon); }

Tensor FeedForward::operator()(const Tensor& x, const Tensor& residual) const {
  return down(gate ? (*gate)(x, {activation, up(x)}) : up(x, {activation}), {.plus = residual});
}

Linear read_output_layer(const Weights& weights, const Architecture& architecture, const Tensor& embeddings) {
  if (architecture.tied && !weights.has("lm_head.weight")) return {weights, embeddings};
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
  const auto dense = std::make_shared<const Tensor>(matrix.cpu().contiguous());
  return {
      static_cast<std::size_t>(dense->size(1)), {values_of(*dense), static_cast<std::size_t>(dense->numel())}, dense};
}

}  // namespace evenhand
