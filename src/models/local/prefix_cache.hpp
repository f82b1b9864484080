#pragma once

#include <map>

#include "neural/network.hpp"

namespace evenhand {

// What a network reads before it answers.
struct PromptTokens {
  // What T5's encoder reads.
  Tokens source;
  Tokens prefix;

  auto operator<=>(const PromptTokens&) const = default;
};

// How many tokens, the source's included, reading one saves in reading the other. A source is shared whole or not at
// all, since each of its tokens sees all the others.
std::size_t shared_tokens(const PromptTokens& one, const PromptTokens& other);

// The keys and values of recent prompts, for those that start alike.
class PrefixCache {
 public:
  struct Match {
    // Null if nothing is shared.
    const KeyValueCache* cache = nullptr;
    std::size_t tokens = 0;
  };

  // Holds about `most_tokens`, and always the newest prompt.
  explicit PrefixCache(std::size_t most_tokens) : most_tokens_(most_tokens) {}

  // Valid until the next `keep`.
  Match longest(const PromptTokens& prompt);
  // `cache` must have read all of `prompt`.
  void keep(const PromptTokens& prompt, const KeyValueCache& cache);

 private:
  struct Entry {
    std::unique_ptr<KeyValueCache> cache;
    std::uint64_t last_use = 0;
  };

  std::size_t held_tokens() const;

  std::size_t most_tokens_;
  std::map<PromptTokens, Entry> entries_;
  std::uint64_t uses_ = 0;
};

}  // namespace evenhand
