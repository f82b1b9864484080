#include "neural/torch/layers.hpp"

#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/rms_norm.h>
#include <ATen/ops/silu.h>
#include <ATen/ops/tensor.h>
#include <c10/core/GradMode.h>

#include "neural/torch/gradient.hpp"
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

Tensor packed_product(const kernels::PackedLayer& layer, std::int64_t out, const Tensor& x, const Then& then) {
  Tensor y = x.new_empty({x.size(0), out});
  layer.multiply({x.size(0), values_of(x.contiguous()), y.data_ptr<float>(), then.activation,
                  values_of(dense_or_none(then.times)), values_of(dense_or_none(then.plus))},
                 on_all_threads);
  return y;
}

Tensor normalised(const Tensor& x, const Tensor& weight, const Tensor& bias, double epsilon) {
  // Our kernels have a backward pass only for RMS normalisation whose weight is frozen.
  const kernels::Kernels* own = bias.defined() || weight.requires_grad() ? kernels_for(x) : kernels_on(x.device());
  if (own == nullptr) {
    return bias.defined() ? at::layer_norm(x, weight.sizes(), weight, bias, epsilon)
                          : at::rms_norm(x, weight.sizes(), weight, epsilon);
  }
  const Tensor dense = x.contiguous();
  const auto into = [=](const Tensor& y) -> kernels::Norm {
    return {y.numel() / weight.numel(), weight.numel(),  values_of(dense),           y.data_ptr<float>(),
            values_of(weight),          values_of(bias), static_cast<float>(epsilon)};
  };
  const Tensor y = dense.new_empty(dense.sizes());
  own->normalise(into(y), on_all_threads);
  return with_gradient(y, {dense}, [=](const Tensor& of_y) {
    const Tensor of_x = of_y.new_empty(of_y.sizes());
    own->normalise_backward(into(of_x), values_of(of_y), on_all_threads);
    return std::vector{of_x};
  });
}

}  // namespace

Linear::Linear(const Weights& weights, Tensor weight, std::optional<Tensor> bias, std::optional<LowRank> update)
    : out_(weight.size(0)), update_(std::move(update)) {
  const kernels::Kernels* own = kernels_on(weights.device());
  if (own == nullptr || !weights.may_be_packed()) {
    weight_ = std::move(weight);
    bias_ = std::move(bias);
    return;
  }
  const auto pack = [&](const Tensor& matrix, const Tensor& added) {
    return own->pack(
        {values_of(matrix), values_of(added), matrix.size(1), matrix.size(0), matrix.stride(1), matrix.stride(0)},
        weights.precision(), on_all_threads);
  };
  packed_ = pack(weight, bias.value_or(Tensor()));
  if (weights.are_trained()) packed_backward_ = pack(weight.t(), {});
}

Linear Linear::read(const Weights& weights, const std::string& name, std::int64_t in, std::int64_t out, Bias bias) {
  return {weights, weights.read(name + ".weight", {out, in}),
          bias == Bias::present ? std::optional(weights.read(name + ".bias", {out})) : std::nullopt,
          weights.update_to(name, in, out)};
}

Tensor Linear::operator()(const Tensor& x, const Then& then) const {
  if (packed_ && !packed_backward_) return packed_product(*packed_, out_, x, then);
  if (packed_ && !then.activation && !then.times.defined()) return frozen_product(x, then.plus);
  Tensor y = packed_ ? frozen_product(x, {}) : at::linear(x, weight_, bias_);
  if (update_ && !packed_) y = y.addmm(at::linear(x, update_->down), update_->up.t(), 1, update_->scale);
  if (then.activation) y = activate(y, *then.activation);
  if (then.times.defined()) y = y.mul(then.times);
  return then.plus.defined() ? y.add(then.plus) : y;
}

Tensor Linear::frozen_product(const Tensor& x, const Tensor& plus) const {
  const LowRank update = update_.value_or(LowRank());
  Tensor y;
  Tensor narrow;
  {
    const c10::NoGradGuard no_gradients;
    y = packed_product(*packed_, out_, x, {.plus = plus});
    if (update_) {
      narrow = x.mm(update.down.t()).mul_(update.scale);
      y.addmm_(narrow, update.up.t());
    }
  }
  return with_gradient(y, {x, plus, update.down, update.up},
                       [x, narrow, update, packed = packed_backward_](const Tensor& of_y) -> std::vector<Tensor> {
                         Tensor of_x = x.requires_grad() ? packed_product(*packed, x.size(1), of_y, {}) : Tensor();
                         if (!narrow.defined()) return {of_x, of_y};
                         const Tensor of_narrow = of_y.mm(update.up).mul_(update.scale);
                         if (of_x.defined()) of_x.addmm_(of_narrow, update.down);
                         return {of_x, of_y, of_narrow.t().mm(x), of_y.t().mm(narrow)};
                       });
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
