#pragma once

#include "neural/torch/weights.hpp"

// A batch is its sequences laid end to end, [tokens, width], so that no work is spent on padding.

namespace evenhand {

enum class Bias { none, present };

struct Linear {
  // [out, in]
  Tensor weight;
  std::optional<Tensor> bias;
  std::optional<LowRank> update;

  static Linear read(const Weights& weights, const std::string& name, std::int64_t in, std::int64_t out, Bias bias);
  Tensor operator()(const Tensor& x) const;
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

  Tensor operator()(const Tensor& x) const;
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
