#include "studies/laundering/corpus.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "judges/local/encoders.hpp"
#include "store/embedding_cache.hpp"

namespace evenhand::laundering {
namespace {

// Few enough that a kill loses seconds of work.
constexpr std::size_t texts_a_commit = 256;

// The texts that are not blank, sorted. An embedding's last bits can depend on its batch, so the batches must not
// depend on the order of the rows.
struct DistinctTexts {
  // The first row of each.
  std::vector<std::size_t> rows;
  std::vector<std::size_t> copies;
  // For each row. A blank text has the number after the last.
  std::vector<std::size_t> numbers;
};

DistinctTexts distinct_in(std::span<const std::string> texts) {
  std::vector<std::size_t> order(texts.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t row) { return trim(texts[row]).empty(); });
  std::ranges::sort(order, {}, [&](std::size_t row) { return trim(texts[row]); });
  DistinctTexts distinct{.numbers = std::vector(texts.size(), texts.size())};
  for (const std::size_t row : order) {
    if (distinct.rows.empty() || trim(texts[row]) != trim(texts[distinct.rows.back()])) {
      distinct.rows.push_back(row);
      distinct.copies.push_back(0);
    }
    ++distinct.copies.back();
    distinct.numbers[row] = distinct.rows.size() - 1;
  }
  for (std::size_t& number : distinct.numbers) number = std::min(number, distinct.rows.size());
  distinct.copies.push_back(0);
  return distinct;
}

// A text that is too long for the model is the mean of its windows.
std::vector<std::vector<float>> embed_whole(Embedder& embedder, const std::vector<std::string>& texts) {
  std::vector<std::string> windows;
  std::vector<std::size_t> owners;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    std::ranges::move(embedder.windows(texts[i], {}), std::back_inserter(windows));
    owners.resize(windows.size(), i);
  }
  const auto parts = embedder.embed(windows);
  std::vector<std::vector<float>> sums(texts.size(), std::vector<float>(parts.front().size()));
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto weight = static_cast<float>(windows[i].size()) / static_cast<float>(texts[owners[i]].size());
    for (std::size_t j = 0; j < parts[i].size(); ++j) sums[owners[i]][j] += weight * parts[i][j];
  }
  return sums;
}

// With a last row of zeros, for blank texts.
topics::Directions embed(const Context& context, std::span<const std::string> texts,
                         const std::vector<std::size_t>& rows, Embedder& embedder, EmbeddingCache& cache) {
  topics::Directions directions(1, 1);
  const std::string identity = embedder.identity();
  std::size_t reused = 0;
  {
    Progress progress(context, "embedding", rows.size());
    for (std::size_t begin = 0; begin < rows.size(); begin += texts_a_commit) {
      context.stop_if_cancelled();
      const auto batch = std::span(rows).subspan(begin, std::min(texts_a_commit, rows.size() - begin));
      std::vector<std::string> cache_keys;
      for (const std::size_t row : batch) cache_keys.push_back(fingerprint({identity, trim(texts[row])}));
      auto found = cache.find(cache_keys);
      std::vector<std::string> lacking;
      std::vector<std::string> lacking_cache_keys;
      for (std::size_t i = 0; i < batch.size(); ++i) {
        if (!found[i].empty()) continue;
        lacking.emplace_back(trim(texts[batch[i]]));
        lacking_cache_keys.push_back(cache_keys[i]);
      }
      reused += batch.size() - lacking.size();
      if (!lacking.empty()) {
        cache.put(lacking_cache_keys, embed_whole(embedder, lacking));
        found = cache.find(cache_keys);
      }
      if (begin == 0) directions = {rows.size() + 1, found.front().size()};
      for (std::size_t i = 0; i < batch.size(); ++i) {
        if (found[i].size() != directions.columns() || !topics::set_direction(directions[begin + i], found[i]))
          throw InputError("{} gave no sound embedding for \"{}\"", identity, shorten(texts[batch[i]], 60));
      }
      progress.advance(batch.size());
    }
  }
  context.say(
      fmt::format("Embedded {}, reused {}.", counted(rows.size() - reused, "distinct text"), with_commas(reused)));
  return directions;
}

Corpus corpus_of(const Context& context, topics::Directions directions, const DistinctTexts& distinct,
                 std::span<const std::string> texts, const CorpusOptions& options) {
  Corpus corpus{topics::find_topics(context, std::move(directions), distinct.copies, options.topics)};
  topics::TopicModel& model = corpus.model;
  std::vector<int> topics;
  topics.reserve(texts.size());
  for (const std::size_t number : distinct.numbers) topics.push_back(model.topics[number]);
  model.topics = std::move(topics);
  model.points = model.points.rows_at(distinct.numbers);
  model.map = model.map.rows_at(distinct.numbers);
  if (const std::size_t blank = std::ranges::count(distinct.numbers, distinct.rows.size()); blank > 0)
    model.notes.push_back(fmt::format("{} no topic", counted(blank, "empty text has", "empty texts have")));
  corpus.words = topics::topic_words(texts, model.topics, options.unlisted_words);
  return corpus;
}

}  // namespace

Corpus topics_of_texts(const Context& context, std::span<const std::string> texts, const CorpusOptions& options) {
  const DistinctTexts distinct = distinct_in(texts);
  const auto embedder = open_embedder(context, options.embedder.id.empty()
                                                   ? local_judging::pinned_encoder("embedder", options.embedder.compute)
                                                   : options.embedder);
  EmbeddingCache cache(options.store);
  Corpus corpus = corpus_of(context, embed(context, texts, distinct.rows, *embedder, cache), distinct, texts, options);
  corpus.embedder = embedder->identity();
  return corpus;
}

Corpus topics_of_embeddings(const Context& context, topics::Directions embeddings, std::span<const std::string> texts,
                            const topics::TopicOptions& options) {
  if (texts.empty()) return {topics::find_topics(context, std::move(embeddings), {}, options)};
  const DistinctTexts distinct = distinct_in(texts);
  // Copies of a text may differ by rounding. The least stands for them, since that does not depend on their order.
  topics::Directions kept(distinct.rows.size() + 1, embeddings.columns());
  std::vector<bool> is_set(kept.rows());
  for (std::size_t row = 0; row < texts.size(); ++row) {
    const std::size_t number = distinct.numbers[row];
    if (number == distinct.rows.size()) continue;
    if (!is_set[number] || std::ranges::lexicographical_compare(embeddings[row], kept[number]))
      std::ranges::copy(embeddings[row], kept[number].begin());
    is_set[number] = true;
  }
  embeddings = {};
  return corpus_of(context, std::move(kept), distinct, texts, {.topics = options});
}

}  // namespace evenhand::laundering
