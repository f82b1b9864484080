#include <cmath>

#include "neural/torch/decoder.hpp"
#include "neural/torch/processor.hpp"
#include "neural/torch/source_attention.hpp"

namespace evenhand {
namespace {

struct T5Attention {
  RmsNorm norm;
  Projections project;
  // Where it is set, it stands for the projections to keys and values.
  std::optional<SourceAttention> to_source;
};

struct T5Block {
  T5Attention self;
  // In the decoder only.
  std::optional<T5Attention> cross;
  RmsNorm feed_forward_norm;
  FeedForward feed_forward;
};

struct T5Stack {
  DistanceBias bias;
  std::vector<T5Block> blocks;
  RmsNorm norm;
};

enum class Attends { to_self, to_source };

T5Attention read_attention(const Weights& weights, const Architecture& a, const std::string& layer, Attends attends) {
  const std::string name = layer + (attends == Attends::to_self ? "SelfAttention" : "EncDecAttention");
  const std::int64_t inner = a.encoder.heads * a.head_width;
  const auto linear = [&](const char* part, std::int64_t in, std::int64_t out) {
    return Linear::read(weights, name + part, in, out, Bias::none);
  };
  T5Attention attention{RmsNorm::read(weights, layer + "layer_norm", a.width, a.epsilon),
                        {.query = linear(".q", a.width, inner)}};
  if (attends == Attends::to_source && kernels_on(weights.device()) != nullptr && !weights.are_trained()) {
    attention.to_source.emplace(weights, weights.read(name + ".k.weight", {inner, a.width}),
                                weights.read(name + ".v.weight", {inner, a.width}), a.head_width);
  } else {
    attention.project.key = linear(".k", a.width, inner);
    attention.project.value = linear(".v", a.width, inner);
  }
  attention.project.output = linear(".o", inner, a.width);
  return attention;
}

FeedForward read_feed_forward(const Weights& weights, const Architecture& a, const std::string& name) {
  const std::int64_t inner = a.encoder.inner_width;
  FeedForward layer{.up = Linear::read(weights, name + (a.gated ? ".wi_1" : ".wi"), a.width, inner, Bias::none),
                    .down = Linear::read(weights, name + ".wo", inner, a.width, Bias::none),
                    .activation = a.activation};
  if (a.gated) layer.gate = Linear::read(weights, name + ".wi_0", a.width, inner, Bias::none);
  return layer;
}

T5Stack read_stack(const Weights& weights, const Architecture& a, const std::string& name) {
  const bool is_decoder = name == "decoder";
  T5Stack stack{
      .bias = DistanceBias::read(weights, name + ".block.0.layer.0.SelfAttention.relative_attention_bias", a,
                                 is_decoder ? DistanceBias::Direction::backward : DistanceBias::Direction::both),
      .norm = RmsNorm::read(weights, name + ".final_layer_norm", a.width, a.epsilon)};
  for (std::int64_t i = 0; i < (is_decoder ? a.decoder : a.encoder).layers; ++i) {
    const std::string layer = name + ".block." + std::to_string(i) + ".layer.";
    const std::string last = layer + (is_decoder ? "2." : "1.");
    T5Block block{.self = read_attention(weights, a, layer + "0.", Attends::to_self),
                  .feed_forward_norm = RmsNorm::read(weights, last + "layer_norm", a.width, a.epsilon),
                  .feed_forward = read_feed_forward(weights, a, last + "DenseReluDense")};
    if (is_decoder) block.cross = read_attention(weights, a, layer + "1.", Attends::to_source);
    stack.blocks.push_back(std::move(block));
  }
  return stack;
}

// One matrix has three names, and a checkpoint may keep any of them.
Tensor read_embeddings(const Weights& weights, const Architecture& a) {
  for (const char* name : {"shared.weight", "encoder.embed_tokens.weight"}) {
    if (weights.has(name)) return weights.read(name, {a.vocabulary, a.width});
  }
  return weights.read("decoder.embed_tokens.weight", {a.vocabulary, a.width});
}

class T5 final : public Decoder {
 public:
  T5(const Architecture& a, const Weights& weights)
      : head_width_(a.head_width),
        output_scale_(a.scale_output ? 1 / std::sqrt(static_cast<double>(a.width)) : 1),
        tokens_(read_embeddings(weights, a)),
        encoder_(read_stack(weights, a, "encoder")),
        decoder_(read_stack(weights, a, "decoder")),
        output_(read_output_layer(weights, a, tokens_)) {}

 private:
  std::vector<std::unique_ptr<KeyValueCache>> start(std::span<const Tokens> sources) const override {
    Tokens tokens;
    Lengths lengths;
    for (const Tokens& source : sources) {
      tokens.insert(tokens.end(), source.begin(), source.end());
      lengths.push_back(std::ssize(source));
    }
    const Tensor encoded = encode(tokens, lengths);
    auto caches = Decoder::start(sources);
    for (const T5Block& block : decoder_.blocks) {
      std::vector<Past*> pasts;
      pasts.reserve(caches.size());
      for (const auto& cache : caches) pasts.push_back(&static_cast<SequenceCache&>(*cache).source.emplace_back());
      if (block.cross->to_source) {
        const Tensor whole = by_head(encoded, encoded.size(1));
        remember(pasts, lengths, whole, whole);
        break;
      }
      remember(pasts, lengths, heads(block.cross->project.key, encoded), heads(block.cross->project.value, encoded));
    }
    return caches;
  }

  Tensor heads(const Linear& project, const Tensor& x) const { return by_head(project(x), head_width_); }

  Tensor encode(const Tokens& tokens, const Lengths& lengths) const {
    const AttentionOptions options{.scale = 1, .bias = &encoder_.bias};
    Tensor x = look_up(tokens_, tokens);
    for (const T5Block& block : encoder_.blocks) {
      const Projections& project = block.self.project;
      const Tensor normed = block.self.norm(x);
      x = project.output(attend_each(heads(project.query, normed), lengths, heads(project.key, normed),
                                     heads(project.value, normed), lengths, options),
                         {.plus = x});
      x = block.feed_forward(block.feed_forward_norm(x), x);
    }
    return encoder_.norm(x);
  }

  Tensor attend_to_source(const DecoderBatch& batch, std::size_t layer, const Tensor& x) const {
    const T5Attention& cross = *decoder_.blocks[layer].cross;
    std::vector<Past*> pasts;
    pasts.reserve(batch.caches.size());
    for (SequenceCache* cache : batch.caches) pasts.push_back(&cache->source[cross.to_source ? 0 : layer]);
    const Tensor queries = cross.project.query(cross.norm(x));
    return cross.to_source ? (*cross.to_source)(pasts, batch.lengths, queries)
                           : attend(pasts, batch.lengths, by_head(queries, head_width_), {.scale = 1});
  }

  Tensor forward(const DecoderBatch& batch) const override {
    Tensor x = look_up(tokens_, batch.tokens);
    for (std::size_t i = 0; i < decoder_.blocks.size(); ++i) {
      const T5Block& block = decoder_.blocks[i];
      const Projections& self = block.self.project;
      const Tensor normed = block.self.norm(x);
      const KeysAndValues added{heads(self.key, normed), heads(self.value, normed)};
      x = self.output(batch.attend_to_past(i, heads(self.query, normed), added, {.scale = 1, .bias = &decoder_.bias}),
                      {.plus = x});
      x = block.cross->project.output(attend_to_source(batch, i, x), {.plus = x});
      x = block.feed_forward(block.feed_forward_norm(x), x);
    }
    return batch.outputs_of(x);
  }

  Tensor logits(const Tensor& x) const override { return output_(decoder_.norm(x).mul(output_scale_)); }

  std::int64_t head_width_;
  double output_scale_;
  Tensor tokens_;
  T5Stack encoder_;
  T5Stack decoder_;
  Linear output_;
};

}  // namespace

std::unique_ptr<Decoder> load_t5(const Architecture& architecture, const Weights& weights) {
  return std::make_unique<T5>(architecture, weights);
}

}  // namespace evenhand
