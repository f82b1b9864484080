#include "models/local/batcher.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace evenhand {
namespace {

constexpr std::size_t vocabulary = 7;

// Any change to what was read changes them all.
std::vector<float> logits_after(const PromptTokens& read) {
  Random random(read.source.size());
  for (const Tokens& part : {read.source, read.prefix}) {
    for (const Token token : part) random = Random(random.next() + token);
  }
  std::vector<float> logits(vocabulary);
  for (float& logit : logits) logit = static_cast<float>(4 * random.uniform());
  return logits;
}

struct History final : KeyValueCache {
  PromptTokens read;

  std::unique_ptr<KeyValueCache> fork(std::size_t length) const override {
    auto copy = std::make_unique<History>(*this);
    copy->read.prefix.resize(length, -1);
    return copy;
  }
  bool forks_share_memory() const override { return true; }
};

class CountingNetwork final : public LanguageNetwork {
 public:
  explicit CountingNetwork(std::size_t& tokens_read) : tokens_read_(&tokens_read) {}

  std::vector<std::unique_ptr<KeyValueCache>> begin(std::span<const Tokens> sources) const override {
    std::vector<std::unique_ptr<KeyValueCache>> caches;
    for (const Tokens& source : sources) {
      auto history = std::make_unique<History>();
      history->read.source = source;
      *tokens_read_ += source.size();
      caches.push_back(std::move(history));
    }
    return caches;
  }

  OutputRows extend(std::span<const Extension> extensions) const override {
    const auto values = std::make_shared<std::vector<float>>();
    for (const auto& [cache, tokens, outputs] : extensions) {
      PromptTokens& read = static_cast<History*>(cache)->read;
      for (std::size_t i = 0; i < tokens.size(); ++i, ++*tokens_read_) {
        read.prefix.push_back(tokens[i]);
        if (i + outputs >= tokens.size()) std::ranges::copy(logits_after(read), std::back_inserter(*values));
      }
    }
    return {vocabulary, *values, values};
  }

  void on_all_threads(std::int64_t count, const std::function<void(std::int64_t)>& task) const override {
    while (count > 0) task(--count);
  }

 private:
  std::size_t* tokens_read_;
};

std::vector<DecodingResult> results_of(std::vector<DecodingJob> jobs, const BatchLimits& limits,
                                       std::size_t& tokens_read) {
  Batcher batcher(std::make_unique<CountingNetwork>(tokens_read), {}, limits);
  std::vector<DecodingResult> results(jobs.size());
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    jobs[i].ticket = i;
    batcher.add(jobs[i]);
  }
  while (!batcher.is_idle()) {
    for (const DecodingResult& result : batcher.step()) results[result.ticket] = result;
  }
  return results;
}

TEST(Batcher, GivesEachJobWhatItWouldGetAloneWhateverIsShared) {
  Random random(1);
  // Mostly zeros, so that many start alike.
  const auto tokens = [&](std::size_t least, std::size_t most) {
    Tokens drawn(least + random.below(most - least + 1));
    for (Token& token : drawn) token = random.below(8) == 0 ? 1 : 0;
    return drawn;
  };
  for (int trial = 0; trial < 40; ++trial) {
    std::vector<DecodingJob> jobs(30);
    for (DecodingJob& job : jobs) {
      job = {{trial % 2 == 0 ? Tokens() : tokens(4, 6), tokens(1, 25)}};
      if (random.below(2) == 0) job.continuations = {tokens(1, 4), tokens(1, 4)};
      job.max_tokens = job.continuations.empty() ? 1 + random.below(4) : 0;
    }
    std::size_t read = 0;
    const auto results = results_of(jobs, {1 + random.below(100), 1 + random.below(2000)}, read);
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      PromptTokens seen = static_cast<const PromptTokens&>(jobs[i]);
      ASSERT_EQ(results[i].written.size(), jobs[i].max_tokens);
      for (const Token token : results[i].written) {
        const auto logits = logits_after(seen);
        ASSERT_EQ(token, std::ranges::max_element(logits) - logits.begin());
        seen.prefix.push_back(token);
      }
      for (std::size_t option = 0; option < jobs[i].continuations.size(); ++option) {
        seen.prefix = jobs[i].prefix;
        double likelihood = 1;
        for (const Token token : jobs[i].continuations[option]) {
          auto weights = logits_after(seen);
          for (float& weight : weights) weight = std::exp(weight);
          likelihood *= weights[token] / std::accumulate(weights.begin(), weights.end(), 0.0);
          seen.prefix.push_back(token);
        }
        ASSERT_NEAR(results[i].log_likelihoods.at(option), std::log(likelihood), 1e-4);
      }
    }
  }
}

TEST(Batcher, ReadsASharedBeginningOnce) {
  // Five prompts of 100 shared tokens and 10 of their own. Each later sample reads one token again, for its logits.
  std::vector<DecodingJob> jobs;
  for (Token sample = 0; sample < 50; ++sample) {
    Tokens prefix(100, 0);
    prefix.resize(110, 1 + sample % 5);
    jobs.push_back({{{}, prefix}, 0, {}, 1});
  }
  std::size_t read = 0;
  results_of(jobs, {}, read);
  EXPECT_EQ(read, 100 + 5 * 10 + 45);

  read = 0;
  results_of(std::vector(20, DecodingJob{{Tokens(300, 2), {0}}, 0, {}, 1}), {}, read);
  EXPECT_EQ(read, 300 + 20);
}

TEST(PrefixCache, DropsWhatWasUsedLongestAgo) {
  PrefixCache prefixes(300);
  const auto opening = [](Token token) { return PromptTokens{{}, Tokens(100, token)}; };
  prefixes.keep(opening(1), History());
  prefixes.keep(opening(2), History());
  prefixes.longest(opening(1));
  prefixes.keep(opening(3), History());
  EXPECT_EQ(prefixes.longest(opening(1)).tokens, 100);
  EXPECT_EQ(prefixes.longest(opening(2)).tokens, 0);
  EXPECT_EQ(prefixes.longest(opening(3)).tokens, 100);
}

}  // namespace
}  // namespace evenhand
