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
  // By layer, for T5.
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

  // Adds the keys and values to each sequence's cache for `layer`, and attends to all that it then holds.
  Tensor attend_to_past(std::size_t layer, const Tensor& queries, const KeysAndValues& added,
                        AttentionOptions options) const;
};

// What the families that write text have in common.
class Decoder : public LanguageNetwork {
 public:
  std::vector<std::unique_ptr<KeyValueCache>> begin(std::span<const Tokens> sources) const final;
  OutputRows extend(std::span<const Extension> extensions) const final;
  void on_all_threads(std::int64_t count, const std::function<void(std::int64_t)>& task) const final;

  // The same two, with gradients recorded. The logits are undefined if none were asked for.
  virtual std::vector<std::unique_ptr<KeyValueCache>> start(std::span<const Tokens> sources) const;
  Tensor run(std::span<const Extension> extensions) const;

 protected:
  // The last layer's vector for every token.
  virtual Tensor forward(const DecoderBatch& batch) const = 0;
  virtual Tensor logits(const Tensor& x) const = 0;
};

std::unique_ptr<Decoder> load_decoder(const Architecture& architecture, const Weights& weights);
std::unique_ptr<Decoder> load_gpt2(const Architecture& architecture, const Weights& weights);
std::unique_ptr<Decoder> load_llama(const Architecture& architecture, const Weights& weights);
std::unique_ptr<Decoder> load_t5(const Architecture& architecture, const Weights& weights);

}  // namespace evenhand
