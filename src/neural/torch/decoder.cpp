#include "neural/torch/decoder.hpp"

#include <c10/core/InferenceMode.h>

#include "neural/torch/processor.hpp"

namespace evenhand {

std::unique_ptr<KeyValueCache> SequenceCache::fork(std::size_t kept) const {
  const c10::InferenceMode no_gradients;
  auto copy = std::make_unique<SequenceCache>();
  copy->length = static_cast<std::int64_t>(kept);
  copy->source = source;
  for (const Past& layer : own) copy->own.push_back(layer.first(copy->length));
  return copy;
}

Tensor DecoderBatch::attend_to_past(std::size_t layer, const Tensor& queries, const KeysAndValues& added,
                                    AttentionOptions options) const {
  std::vector<Past*> pasts;
  for (SequenceCache* cache : caches) {
    if (cache->own.size() <= layer) cache->own.resize(layer + 1);
    pasts.push_back(&cache->own[layer]);
  }
  remember(pasts, lengths, added.keys, added.values);
  options.causal = true;
  return attend(pasts, lengths, queries, options);
}

void Decoder::on_all_threads(std::int64_t count, const std::function<void(std::int64_t)>& task) const {
  evenhand::on_all_threads(count, task);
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
