#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "neural/architecture.hpp"

// Matrix products and attention on x86 processors, in a module for each instruction set. Each row of a
// result is summed in one fixed order, so it does not depend on its batch or on the number of threads.

namespace evenhand::kernels {

// Runs `task` once for each number below `count`, on any threads.
using Parallel = void (*)(std::int64_t count, const std::function<void(std::int64_t)>& task);

// A linear layer's weights, wherever they lie.
struct LayerView {
  const float* weight = nullptr;
  // Null for none.
  const float* bias = nullptr;
  std::int64_t in = 0;
  std::int64_t out = 0;
  std::int64_t in_stride = 0;
  std::int64_t out_stride = 0;
};

// y = activation(layer(x)) * times + plus. All are dense, row by row, and a null one is left out.
struct Product {
  std::int64_t rows = 0;
  const float* x = nullptr;
  float* y = nullptr;
  std::optional<Activation> activation;
  const float* times = nullptr;
  const float* plus = nullptr;
};

// A copy of a layer's weights, in the order in which a product reads them.
class PackedLayer {
 public:
  virtual ~PackedLayer() = default;
  virtual void multiply(const Product& product, Parallel parallel) const = 0;
};

// Layer normalisation of each dense row of `x`, or RMS normalisation if there is no bias.
struct Norm {
  std::int64_t rows = 0;
  std::int64_t width = 0;
  const float* x = nullptr;
  float* y = nullptr;
  const float* weight = nullptr;
  const float* bias = nullptr;
  float epsilon = 0;
};

// The keys and values of a few tokens. Sequences that start alike hold the same pages, which are copied on writing.
using Page = std::shared_ptr<float>;

// One sequence's keys and values in one layer.
struct Pages {
  std::vector<Page> pages;
  std::int64_t length = 0;
  std::int64_t heads = 0;
};

// Vectors by token and head, of several sequences end to end.
struct HeadsView {
  const float* first = nullptr;
  std::int64_t heads = 0;
  std::int64_t width = 0;
  std::int64_t token_stride = 0;
  std::int64_t head_stride = 0;

  const float* at(std::int64_t token, std::int64_t head) const {
    return first + token * token_stride + head * head_stride;
  }
};

// A sequence, and how many of a HeadsView's tokens are its own.
struct Share {
  Pages* past = nullptr;
  std::int64_t tokens = 0;
};

struct Attention {
  HeadsView queries;
  // [tokens, heads * width]
  float* result = nullptr;
  float scale = 1;
  // Whether the queries are the last of the keys and see none after them. Otherwise they are the first.
  bool causal = false;
  // With `causal`, the most keys that a query sees; zero for all.
  std::int64_t window = 0;
  // Null, or where the first head's bias for a distance of zero is. Those for earlier and later keys lie around it.
  const float* bias = nullptr;
  std::int64_t bias_stride = 0;
};

struct WholeSequences {
  // For each sequence. Its queries are the first of its keys.
  std::span<const std::int64_t> query_lengths;
  std::span<const std::int64_t> key_lengths;
  // They have as many heads as the queries.
  HeadsView keys;
  HeadsView values;
};

// Rotary position embeddings.
struct Rotation {
  std::int64_t tokens = 0;
  HeadsView x;
  // [tokens, width / 2]
  const float* cosine = nullptr;
  const float* sine = nullptr;
  // [tokens, heads * width]
  float* y = nullptr;
};

// The backward pass of causal attention with no bias. `of_` names a gradient, which is [tokens, heads * width].
struct AttentionBackward {
  // For each sequence. Its queries are the last of its keys.
  std::span<const std::int64_t> query_lengths;
  std::span<const std::int64_t> key_lengths;
  HeadsView queries;
  HeadsView keys;
  HeadsView values;
  float scale = 1;
  std::int64_t window = 0;
  const float* of_result = nullptr;
  float* of_queries = nullptr;
  float* of_keys = nullptr;
  float* of_values = nullptr;
};

// What a module exports, as `const Kernels* evenhand_kernels()`.
class Kernels {
 public:
  virtual ~Kernels() = default;

  virtual std::unique_ptr<PackedLayer> pack(const LayerView& layer, Precision precision, Parallel parallel) const = 0;
  virtual void normalise(const Norm& norm, Parallel parallel) const = 0;

  virtual void append(std::span<const Share> shares, const HeadsView& keys, const HeadsView& values,
                      Parallel parallel) const = 0;
  virtual Pages first_of(const Pages& past, std::int64_t length) const = 0;
  virtual void attend(std::span<const Share> shares, const Attention& attention, Parallel parallel) const = 0;
  // Sequences that lie end to end, each seeing all of its own keys, of which nothing is kept. It is never causal.
  virtual void attend_within(const WholeSequences& sequences, const Attention& attention, Parallel parallel) const = 0;
  virtual void rotate(const Rotation& rotation, Parallel parallel) const = 0;

  // For RMS normalisation. Writes the gradient of `norm.x` to `norm.y`, from that of the result.
  virtual void normalise_backward(const Norm& norm, const float* of_result, Parallel parallel) const = 0;
  virtual void attend_backward(const AttentionBackward& work, Parallel parallel) const = 0;
};

}  // namespace evenhand::kernels
