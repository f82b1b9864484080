#pragma once

#include <cstdint>
#include <vector>

namespace evenhand {

using Token = std::int64_t;
using Tokens = std::vector<Token>;

enum class Family { gpt2, llama, t5, bert, distilbert, roberta, mpnet, bart };
enum class Activation { relu, gelu, gelu_tanh, silu };
// Of the products in an encoder's layers.
enum class Precision { fp32, int8 };

// The sizes of one stack of layers.
struct Stack {
  std::int64_t layers = 0;
  std::int64_t heads = 0;
  std::int64_t inner_width = 0;
};

struct LlamaLayer {
  bool rotary = true;
  // How many tokens, itself included, a token attends to; zero for all.
  std::int64_t window = 0;
};

// Rotary position embeddings.
struct Rope {
  // Radians a position, for each pair of a head's dimensions.
  std::vector<float> frequencies;
  double amplitude = 1;
};

// All that a forward pass needs from config.json.
struct Architecture {
  Family family = Family::gpt2;
  std::int64_t vocabulary = 0;
  // The most tokens in one sequence.
  std::int64_t context = 0;
  std::int64_t width = 0;
  std::int64_t head_width = 0;
  // Fewer than the heads under grouped-query attention.
  std::int64_t key_heads = 0;
  Stack encoder;
  Stack decoder;
  Activation activation = Activation::gelu;
  bool gated = false;
  double epsilon = 0;
  // Whether the token embeddings may serve as the output layer.
  bool tied = true;
  Token decoder_start = 0;

  // GPT-2.
  bool scale_by_head_width = true;
  bool scale_by_depth = false;

  // The Llama family.
  Rope rope;
  std::vector<LlamaLayer> llama_layers;
  bool query_key_value_bias = false;
  bool attention_output_bias = false;
  bool feed_forward_bias = false;
  bool query_key_norm = false;

  // T5 and MPNet.
  std::int64_t distance_buckets = 32;
  std::int64_t max_distance = 128;
  bool scale_output = false;

  // Encoders. The table of positions has `first_position` more rows than `context`.
  std::int64_t first_position = 0;
  std::int64_t token_types = 0;
  bool scale_embedding = false;
};

}  // namespace evenhand
