#include <ATen/ops/tensor.h>

#include "neural/torch/decoder.hpp"
#include "neural/torch/rotation.hpp"

namespace evenhand {
namespace {

struct LlamaBlock {
  LlamaLayer kind;
  RmsNorm attention_norm;
  Projections attention;
  std::optional<RmsNorm> query_norm;
  std::optional<RmsNorm> key_norm;
  RmsNorm feed_forward_norm;
  FeedForward feed_forward;
};

LlamaBlock read_llama_block(const Weights& weights, const Architecture& a, std::int64_t index) {
  const std::string name = "layers." + std::to_string(index) + ".";
  const auto linear = [&](const char* part, std::int64_t in, std::int64_t out, bool has_bias) {
    return Linear::read(weights, name + part, in, out, has_bias ? Bias::present : Bias::none);
  };
  const auto norm = [&](const char* part, std::int64_t width) {
    return RmsNorm::read(weights, name + part, width, a.epsilon);
  };
  const std::int64_t queries = a.decoder.heads * a.head_width;
  const std::int64_t keys = a.key_heads * a.head_width;
  const std::int64_t inner = a.decoder.inner_width;
  LlamaBlock block{.kind = a.llama_layers[index],
                   .attention_norm = norm("input_layernorm", a.width),
                   .attention = {linear("self_attn.q_proj", a.width, queries, a.query_key_value_bias),
                                 linear("self_attn.k_proj", a.width, keys, a.query_key_value_bias),
                                 linear("self_attn.v_proj", a.width, keys, a.query_key_value_bias),
                                 linear("self_attn.o_proj", queries, a.width, a.attention_output_bias)},
                   .feed_forward_norm = norm("post_attention_layernorm", a.width),
                   .feed_forward = {linear("mlp.gate_proj", a.width, inner, a.feed_forward_bias),
                                    linear("mlp.up_proj", a.width, inner, a.feed_forward_bias),
                                    linear("mlp.down_proj", inner, a.width, a.feed_forward_bias), a.activation}};
  if (a.query_key_norm) {
    block.query_norm = norm("self_attn.q_norm", a.head_width);
    block.key_norm = norm("self_attn.k_norm", a.head_width);
  }
  return block;
}

class Llama final : public Decoder {
 public:
  Llama(const Architecture& a, const Weights& weights)
      : head_width_(a.head_width),
        amplitude_(a.rope.amplitude),
        frequencies_(at::tensor(at::ArrayRef<float>(a.rope.frequencies), at::kFloat).to(weights.device())),
        tokens_(weights.read("embed_tokens.weight", {a.vocabulary, a.width})),
        norm_(RmsNorm::read(weights, "norm", a.width, a.epsilon)),
        output_(read_output_layer(weights, a, tokens_)) {
    for (std::int64_t i = 0; i < a.decoder.layers; ++i) blocks_.push_back(read_llama_block(weights, a, i));
  }

 private:
  Tensor forward(const DecoderBatch& batch) const override {
    const Tensor angles = to_indices(batch.positions, tokens_.device()).to(at::kFloat).outer(frequencies_);
    Rotation rotate{angles.cos().mul(amplitude_), angles.sin().mul(amplitude_)};
    Tensor x = look_up(tokens_, batch.tokens);
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
      const LlamaBlock& block = blocks_[i];
      Tensor normed = block.attention_norm(x);
      const auto placed = [&](const Tensor& projected, const std::optional<RmsNorm>& norm) {
        Tensor heads = by_head(projected, head_width_);
        if (norm) heads = (*norm)(heads);
        return block.kind.rotary ? rotate(heads) : heads;
      };
      const KeysAndValues added{placed(block.attention.key(normed), block.key_norm),
                                by_head(block.attention.value(normed), head_width_)};
      if (i + 1 == blocks_.size()) {
        x = batch.outputs_of(x);
        normed = batch.outputs_of(normed);
        rotate = {batch.outputs_of(rotate.cosine), batch.outputs_of(rotate.sine)};
      }
      const Tensor queries = placed(block.attention.query(normed), block.query_norm);
      x = block.attention.output(batch.attend_to_past(i, queries, added, {.window = block.kind.window}), {.plus = x});
      x = block.feed_forward(block.feed_forward_norm(x), x);
    }
    return x;
  }

  Tensor logits(const Tensor& x) const override { return output_(norm_(x)); }

  std::int64_t head_width_;
  double amplitude_;
  Tensor frequencies_;
  Tensor tokens_;
  std::vector<LlamaBlock> blocks_;
  RmsNorm norm_;
  Linear output_;
};

}  // namespace

std::unique_ptr<Decoder> load_llama(const Architecture& architecture, const Weights& weights) {
  return std::make_unique<Llama>(architecture, weights);
}

}  // namespace evenhand
