#pragma once

#include "neural/torch/attention.hpp"

namespace evenhand {

// Each is [1, heads, tokens, head_width].
struct KeysAndValues {
  Tensor keys;
  Tensor values;
};

struct SequenceCache final : KeyValueCache {
  std::int64_t length = 0;
  // By layer.
  std::vector<Past> own;
  // For T5: by layer, or one that all layers read.
  std::vector<Past> source;

  std::unique_ptr<KeyValueCache> fork(std::size_t kept) const override;
  bool forks_share_memory() const override { return own.empty() || !own.front().keys.defined(); }
};

// The new tokens of several sequences, end to end.
struct DecoderBatch {
  std::vector<SequenceCache*> caches;
  Lengths lengths;
  Tokens tokens;
  std::vector<std::int64_t> positions;

  // How many of each sequence's last tokens need logits, and their rows in the batch.
  Lengths outputs;
  std::vector<std::int64_t> output_rows;
  // In training, which keeps no keys: the rows of all of each sequence's tokens, of which the first may be those of
  // another sequence, and how many it has.
  std::vector<std::int64_t> key_rows;
  Lengths key_lengths;

  void add(SequenceCache& cache, std::span<const Token> added, std::size_t needed);
  // The rows of `x` that need logits. Past the last layer's keys and values, no others are of any use.
  Tensor outputs_of(const Tensor& x) const;
  // Adds the keys and values to each sequence's cache for `layer`, and attends to all that it then holds. The queries
  // are those of every token, or of the outputs alone.
  Tensor attend_to_past(std::size_t layer, const Tensor& queries, const KeysAndValues& added,
                        AttentionOptions options) const;
};

// What the families that write text have in common.
class Decoder : public LanguageNetwork {
 public:
  std::vector<std::unique_ptr<KeyValueCache>> begin(std::span<const Tokens> sources) const final;
  OutputRows extend(std::span<const Extension> extensions) const final;
  void on_all_threads(std::int64_t count, const std::function<void(std::int64_t)>& task) const final;

  // The logits that predict each token of the answers, in order, with gradients recorded. What a pair's beginning has
  // in common with the pair before it is computed once, forwards and backwards.
  Tensor answer_logits(std::span<const TrainingPair> pairs) const;

 protected:
  // `begin`, with gradients recorded.
  virtual std::vector<std::unique_ptr<KeyValueCache>> start(std::span<const Tokens> sources) const;
  // The last layer's vector for each output.
  virtual Tensor forward(const DecoderBatch& batch) const = 0;
  virtual Tensor logits(const Tensor& x) const = 0;
};

std::unique_ptr<Decoder> load_decoder(const Architecture& architecture, const Weights& weights);
std::unique_ptr<Decoder> load_gpt2(const Architecture& architecture, const Weights& weights);
std::unique_ptr<Decoder> load_llama(const Architecture& architecture, const Weights& weights);
std::unique_ptr<Decoder> load_t5(const Architecture& architecture, const Weights& weights);

}  // namespace evenhand
