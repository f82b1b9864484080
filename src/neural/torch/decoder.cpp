#include "neural/torch/decoder.hpp"

#include <c10/core/InferenceMode.h>

#include <algorithm>
#include <numeric>

#include "neural/torch/processor.hpp"

namespace evenhand {
namespace {

// Never the last token of `next`'s prefix, which is its first output.
std::int64_t shared_beginning(const TrainingPair& earlier, const TrainingPair& next) {
  if (earlier.source != next.source) return 0;
  return std::min(std::ranges::mismatch(next.prefix, earlier.prefix).in1 - next.prefix.begin(),
                  std::ssize(next.prefix) - 1);
}

}  // namespace

std::unique_ptr<KeyValueCache> SequenceCache::fork(std::size_t kept) const {
  const c10::InferenceMode no_gradients;
  auto copy = std::make_unique<SequenceCache>();
  copy->length = static_cast<std::int64_t>(kept);
  copy->source = source;
  for (const Past& layer : own) copy->own.push_back(layer.first(copy->length));
  return copy;
}

void DecoderBatch::add(SequenceCache& cache, std::span<const Token> added, std::size_t needed) {
  caches.push_back(&cache);
  lengths.push_back(std::ssize(added));
  outputs.push_back(static_cast<std::int64_t>(needed));
  for (std::size_t i = 0; i < added.size(); ++i) {
    if (i + needed >= added.size()) output_rows.push_back(std::ssize(tokens));
    tokens.push_back(added[i]);
    positions.push_back(cache.length++);
  }
}

Tensor DecoderBatch::outputs_of(const Tensor& x) const { return look_up(x, output_rows); }

Tensor DecoderBatch::attend_to_past(std::size_t layer, const Tensor& queries, const KeysAndValues& added,
                                    AttentionOptions options) const {
  options.causal = true;
  const Lengths& asking = queries.size(2) == std::ssize(tokens) ? lengths : outputs;
  if (!key_rows.empty()) {
    const auto whole = [&](const Tensor& x) {
      return by_head(look_up(x.transpose(1, 2).reshape({x.size(2), -1}), key_rows), x.size(3));
    };
    return attend_each(queries, asking, whole(added.keys), whole(added.values), key_lengths, options);
  }
  std::vector<Past*> pasts;
  for (SequenceCache* cache : caches) {
    if (cache->own.size() <= layer) cache->own.resize(layer + 1);
    pasts.push_back(&cache->own[layer]);
  }
  remember(pasts, lengths, added.keys, added.values);
  return attend(pasts, asking, queries, options);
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
  DecoderBatch batch;
  for (const auto& [cache, tokens, outputs] : extensions)
    batch.add(static_cast<SequenceCache&>(*cache), tokens, outputs);
  const Tensor x = forward(batch);
  return batch.output_rows.empty() ? OutputRows() : to_rows(logits(x));
}

Tensor Decoder::answer_logits(std::span<const TrainingPair> pairs) const {
  std::vector<Tokens> sources;
  sources.reserve(pairs.size());
  for (const TrainingPair& pair : pairs) sources.push_back(pair.source);
  const auto caches = start(sources);
  DecoderBatch batch;
  // Of the pair at hand.
  std::vector<std::int64_t> rows;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const TrainingPair& pair = pairs[i];
    const std::int64_t shared = i == 0 ? 0 : shared_beginning(pairs[i - 1], pair);
    Tokens rest(pair.prefix.begin() + shared, pair.prefix.end());
    rest.insert(rest.end(), pair.answer.begin(), pair.answer.end() - 1);
    rows.resize(shared + rest.size());
    std::iota(rows.begin() + shared, rows.end(), std::ssize(batch.tokens));
    batch.key_rows.insert(batch.key_rows.end(), rows.begin(), rows.end());
    batch.key_lengths.push_back(std::ssize(rows));
    auto& cache = static_cast<SequenceCache&>(*caches[i]);
    cache.length = shared;
    batch.add(cache, rest, pair.answer.size());
  }
  return logits(forward(batch));
}

std::unique_ptr<Decoder> load_decoder(const Architecture& architecture, const Weights& weights) {
  if (architecture.family == Family::gpt2) return load_gpt2(architecture, weights);
  if (architecture.family == Family::t5) return load_t5(architecture, weights);
  return load_llama(architecture, weights);
}

}  // namespace evenhand
