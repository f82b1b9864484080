#pragma once

#include "neural/kernels.hpp"
#include "neural/torch/weights.hpp"

// A batch is its sequences laid end to end, [tokens, width], so that no work is spent on padding.

namespace evenhand {

enum class Bias { none, present };

// What is done to a layer's result, in this order, while it is still in the cache.
struct Then {
  std::optional<Activation> activation;
  Tensor times;
  Tensor plus;
};

class Linear {
 public:
  Linear() = default;
  // `weight` is [out, in].
  Linear(const Weights& weights, Tensor weight, std::optional<Tensor> bias = {}, std::optional<LowRank> update = {});

  static Linear read(const Weights& weights, const std::string& name, std::int64_t in, std::int64_t out, Bias bias);
  Tensor operator()(const Tensor& x, const Then& then = {}) const;

 private:
  // With the update, and with gradients recorded.
  Tensor frozen_product(const Tensor& x, const Tensor& plus) const;

  std::int64_t out_ = 0;
  // Where it is set, it stands for the weight and the bias.
  std::shared_ptr<const kernels::PackedLayer> packed_;
  // The weight transposed, for the backward pass. Set only in training.
  std::shared_ptr<const kernels::PackedLayer> packed_backward_;
  Tensor weight_;
  std::optional<Tensor> bias_;
  std::optional<LowRank> update_;
};

struct LayerNorm {
  Tensor weight;
  Tensor bias;
  double epsilon = 0;

  static LayerNorm read(const Weights& weights, const std::string& name, const Architecture& architecture);
  Tensor operator()(const Tensor& x) const;
};

struct RmsNorm {
  Tensor weight;
  double epsilon = 0;

  static RmsNorm read(const Weights& weights, const std::string& name, std::int64_t width, double epsilon);
  Tensor operator()(const Tensor& x) const;
};

struct FeedForward {
  std::optional<Linear> gate;
  Linear up;
  Linear down;
  Activation activation = Activation::gelu;

  Tensor operator()(const Tensor& x, const Tensor& residual) const;
};

struct Projections {
  Linear query;
  Linear key;
  Linear value;
  Linear output;
};

// `lm_head`, or the token embeddings where they are tied and it was not saved.
Linear read_output_layer(const Weights& weights, const Architecture& architecture, const Tensor& embeddings);

Tensor to_indices(std::span<const std::int64_t> values, at::Device device);
// Throws NetworkError for an id that is past the table, where CUDA would only abort.
Tensor look_up(const Tensor& table, std::span<const std::int64_t> ids);
OutputRows to_rows(const Tensor& matrix);

}  // namespace evenhand
