#include <ATen/ops/stack.h>
#include <c10/core/InferenceMode.h>

#include "neural/torch/encoder.hpp"

// BERT, DistilBERT, RoBERTa and MPNet.

namespace evenhand {
namespace {

struct TensorNames {
  const char* layers = "encoder.layer.";
  AttentionLayer::Names attention = {"attention.self.query", "attention.self.key", "attention.self.value",
                                     "attention.output.dense", "attention.output.LayerNorm"};
  FeedForwardLayer::Names feed_forward = {"intermediate.dense", "output.dense", "output.LayerNorm"};
  const char* head_hidden = "classifier.dense";
  const char* head_output = "classifier.out_proj";
};

TensorNames names_in(Family family) {
  switch (family) {
    case Family::bert:
      return {.head_hidden = "pooler.dense", .head_output = "classifier"};
    case Family::distilbert:
      return {"transformer.layer.",
              {"attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin", "sa_layer_norm"},
              {"ffn.lin1", "ffn.lin2", "output_layer_norm"},
              "pre_classifier",
              "classifier"};
    case Family::mpnet:
      return {.attention = {"attention.attn.q", "attention.attn.k", "attention.attn.v", "attention.attn.o",
                            "attention.LayerNorm"}};
    default:
      return {};
  }
}

class Bert final : public EncoderNetwork {
 public:
  Bert(const Architecture& a, const Readout& readout, const Weights& weights)
      : family_(a.family),
        readout_(readout.kind),
        first_position_(a.first_position),
        tokens_(weights.read("embeddings.word_embeddings.weight", {a.vocabulary, a.width})),
        positions_(weights.read("embeddings.position_embeddings.weight", {a.first_position + a.context, a.width})),
        norm_(LayerNorm::read(weights, "embeddings.LayerNorm", a)) {
    if (a.token_types > 0) types_ = weights.read("embeddings.token_type_embeddings.weight", {a.token_types, a.width});
    if (a.family == Family::mpnet) {
      bias_ = DistanceBias::read(weights, "encoder.relative_attention_bias", a, DistanceBias::Direction::both);
    }
    const TensorNames names = names_in(a.family);
    for (std::int64_t i = 0; i < a.encoder.layers; ++i) {
      const std::string prefix = names.layers + std::to_string(i) + ".";
      blocks_.push_back({AttentionLayer::read(weights, prefix, names.attention, a),
                         FeedForwardLayer::read(weights, prefix, names.feed_forward, a, a.encoder)});
    }
    if (readout_ == Readout::Kind::classes) {
      head_ = ClassifierHead::read(weights, names.head_hidden, names.head_output, a.width, readout.classes);
    }
  }

  OutputRows run(std::span<const Encoding> inputs) const override {
    const c10::InferenceMode no_gradients;
    Sequences sequences = embed(inputs);
    const AttentionOptions options{.bias = bias_ ? &*bias_ : nullptr};
    const bool reads_first = readout_ == Readout::Kind::classes || readout_ == Readout::Kind::first_token;
    for (const Block& block : blocks_) {
      // The last layer need not compute tokens that nothing reads.
      const Sequences from = reads_first && &block == &blocks_.back() ? sequences.firsts() : sequences;
      sequences = block.feed_forward(block.attention(from, sequences, options));
    }
    return to_rows(read_out(sequences));
  }

 private:
  struct Block {
    AttentionLayer attention;
    FeedForwardLayer feed_forward;
  };

  Sequences embed(std::span<const Encoding> inputs) const {
    // RoBERTa gives the padding token its own id as a position, even if the text spells it. BERT's is -1: none.
    const Token padding = first_position_ - 1;
    Tokens ids;
    Tokens types;
    Lengths positions;
    Lengths lengths;
    for (const Encoding& input : inputs) {
      ids.insert(ids.end(), input.ids.begin(), input.ids.end());
      types.insert(types.end(), input.types.begin(), input.types.end());
      lengths.push_back(std::ssize(input.ids));
      std::int64_t next = first_position_;
      for (const Token id : input.ids) positions.push_back(id == padding ? padding : next++);
    }
    Tensor x = look_up(tokens_, ids);
    if (types_.defined()) x = x.add(family_ == Family::bert ? look_up(types_, types) : types_[0]);
    return {norm_(x.add(look_up(positions_, positions))), lengths};
  }

  Tensor read_out(const Sequences& sequences) const {
    if (readout_ == Readout::Kind::first_token) return sequences.x;
    if (readout_ == Readout::Kind::classes) {
      const Tensor hidden = head_.hidden(sequences.x);
      return head_.output(family_ == Family::distilbert ? hidden.relu() : hidden.tanh());
    }
    std::vector<Tensor> pooled = sequences.x.split_with_sizes(sequences.lengths);
    for (Tensor& tokens : pooled) tokens = readout_ == Readout::Kind::mean ? tokens.mean(0) : tokens.amax(0);
    return at::stack(pooled);
  }

  Family family_;
  Readout::Kind readout_;
  std::int64_t first_position_;
  Tensor tokens_;
  Tensor positions_;
  Tensor types_;
  LayerNorm norm_;
  std::optional<DistanceBias> bias_;
  std::vector<Block> blocks_;
  ClassifierHead head_;
};

}  // namespace

std::unique_ptr<EncoderNetwork> load_bert(const Architecture& architecture, const Readout& readout,
                                          const Weights& weights) {
  return std::make_unique<Bert>(architecture, readout, weights);
}

}  // namespace evenhand
