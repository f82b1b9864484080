#include "neural/torch/decoder.hpp"

#include <ATen/ops/cat.h>
#include <c10/core/InferenceMode.h>

namespace evenhand {
namespace {

// Writes `added` after the first `length` tokens of `store`, and returns all that is then filled.
Tensor append(Tensor& store, std::int64_t length, const Tensor& added) {
  const std::int64_t filled = length + added.size(2);
  if (!store.defined() || store.size(2) < filled) {
    Tensor larger = added.new_empty({1, added.size(1), filled + filled / 8 + 16, added.size(3)});
    if (length > 0) larger.narrow(2, 0, length).copy_(store.narrow(2, 0, length));
    store = std::move(larger);
  }
  store.narrow(2, length, added.size(2)).copy_(added);
  return store.narrow(2, 0, filled);
}

}  // namespace

std::unique_ptr<KeyValueCache> SequenceCache::fork() const {
  const c10::InferenceMode no_gradients;
  auto copy = std::make_unique<SequenceCache>(*this);
  for (KeysAndValues& layer : copy->own) layer = {layer.keys.clone(), layer.values.clone()};
  return copy;
}

Tensor DecoderBatch::attend_to_past(std::size_t layer, const Tensor& queries, const KeysAndValues& added,
                                    AttentionOptions options, const DistanceBias* bias) const {
  options.causal = true;
  std::vector<Tensor> results;
  std::int64_t start = 0;
  for (std::size_t i = 0; i < caches.size(); ++i) {
    SequenceCache& cache = *caches[i];
    if (cache.own.size() <= layer) cache.own.resize(layer + 1);
    const Tensor keys = append(cache.own[layer].keys, cache.length, added.keys.narrow(2, start, lengths[i]));
    const Tensor values = append(cache.own[layer].values, cache.length, added.values.narrow(2, start, lengths[i]));
    if (bias != nullptr) options.bias = (*bias)(lengths[i], keys.size(2));
    results.push_back(attend(queries.narrow(2, start, lengths[i]), keys, values, options));
    start += lengths[i];
  }
  return at::cat(results);
}

std::vector<std::unique_ptr<KeyValueCache>> Decoder::begin(std::span<const Tokens> sources) const {
  const c10::InferenceMode no_gradients;
  return start(sources);
}

std::vector<std::unique_ptr<KeyValueCache>> Decoder::start(std::span<const Tokens> sources) const {
  std::vector<std::unique_ptr<KeyValueCache>> caches(sources.size());
  for (auto& cache : caches) cache = std::make_unique<SequenceCache>();
  return caches;
}

OutputRows Decoder::extend(std::span<const Extension> extensions) const {
  const c10::InferenceMode no_gradients;
  const Tensor rows = run(extensions);
  return rows.defined() ? to_rows(rows) : OutputRows();
}

Tensor Decoder::run(std::span<const Extension> extensions) const {
  DecoderBatch batch;
  std::vector<std::int64_t> wanted;
  for (const Extension& extension : extensions) {
    auto* cache = static_cast<SequenceCache*>(extension.cache);
    batch.caches.push_back(cache);
    batch.lengths.push_back(std::ssize(extension.tokens));
    for (std::size_t i = 0; i < extension.tokens.size(); ++i) {
      if (i + extension.outputs >= extension.tokens.size()) wanted.push_back(std::ssize(batch.tokens));
      batch.tokens.push_back(extension.tokens[i]);
      batch.positions.push_back(cache->length + static_cast<std::int64_t>(i));
    }
  }
  const Tensor x = forward(batch);
  for (std::size_t i = 0; i < batch.caches.size(); ++i) batch.caches[i]->length += batch.lengths[i];
  return wanted.empty() ? Tensor() : logits(look_up(x, wanted));
}

std::unique_ptr<Decoder> load_decoder(const Architecture& architecture, const Weights& weights) {
  if (architecture.family == Family::gpt2) return load_gpt2(architecture, weights);
  if (architecture.family == Family::t5) return load_t5(architecture, weights);
  return load_llama(architecture, weights);
}

}  // namespace evenhand
