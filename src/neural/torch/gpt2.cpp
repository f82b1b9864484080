#include <cmath>

#include "neural/torch/decoder.hpp"

namespace evenhand {
namespace {

struct Gpt2Block {
  LayerNorm attention_norm;
  Linear query_key_value;
  Linear output;
  double scale = 1;
  LayerNorm feed_forward_norm;
  FeedForward feed_forward;
};

// GPT-2 stores its matrices as [in, out].
Linear read_transposed(const Weights& weights, const std::string& name, std::int64_t in, std::int64_t out) {
  return {weights, weights.read(name + ".weight", {in, out}).t(), weights.read(name + ".bias", {out}),
          weights.update_to(name, in, out)};
}

Gpt2Block read_gpt2_block(const Weights& weights, const Architecture& a, std::int64_t index) {
  const std::string name = "h." + std::to_string(index);
  const double divisor = (a.scale_by_head_width ? std::sqrt(static_cast<double>(a.head_width)) : 1) *
                         (a.scale_by_depth ? static_cast<double>(index + 1) : 1);
  return {.attention_norm = LayerNorm::read(weights, name + ".ln_1", a),
          .query_key_value = read_transposed(weights, name + ".attn.c_attn", a.width, 3 * a.width),
          .output = read_transposed(weights, name + ".attn.c_proj", a.width, a.width),
          .scale = 1 / divisor,
          .feed_forward_norm = LayerNorm::read(weights, name + ".ln_2", a),
          .feed_forward = {.up = read_transposed(weights, name + ".mlp.c_fc", a.width, a.decoder.inner_width),
                           .down = read_transposed(weights, name + ".mlp.c_proj", a.decoder.inner_width, a.width),
                           .activation = a.activation}};
}

class Gpt2 final : public Decoder {
 public:
  Gpt2(const Architecture& a, const Weights& weights)
      : head_width_(a.head_width),
        tokens_(weights.read("wte.weight", {a.vocabulary, a.width})),
        positions_(weights.read("wpe.weight", {a.context, a.width})),
        norm_(LayerNorm::read(weights, "ln_f", a)),
        output_(read_output_layer(weights, a, tokens_)) {
    for (std::int64_t i = 0; i < a.decoder.layers; ++i) blocks_.push_back(read_gpt2_block(weights, a, i));
  }

 private:
  Tensor forward(const DecoderBatch& batch) const override {
    Tensor x = look_up(tokens_, batch.tokens).add(look_up(positions_, batch.positions));
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
      const Gpt2Block& block = blocks_[i];
      auto parts = block.query_key_value(block.attention_norm(x)).chunk(3, 1);
      if (i + 1 == blocks_.size()) {
        x = batch.outputs_of(x);
        parts[0] = batch.outputs_of(parts[0]);
      }
      for (Tensor& part : parts) part = by_head(part, head_width_);
      x = block.output(batch.attend_to_past(i, parts[0], {parts[1], parts[2]}, {.scale = block.scale}), {.plus = x});
      x = block.feed_forward(block.feed_forward_norm(x), x);
    }
    return x;
  }

  Tensor logits(const Tensor& x) const override { return output_(norm_(x)); }

  std::int64_t head_width_;
  Tensor tokens_;
  Tensor positions_;
  std::vector<Gpt2Block> blocks_;
  LayerNorm norm_;
  Linear output_;
};

}  // namespace

std::unique_ptr<Decoder> load_gpt2(const Architecture& architecture, const Weights& weights) {
  return std::make_unique<Gpt2>(architecture, weights);
}

}  // namespace evenhand
