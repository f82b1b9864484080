#include "models/local/prefix_cache.hpp"

#include <algorithm>

namespace evenhand {
namespace {

// Memory comes in pages, so an entry holds up to a page more than its tokens.
constexpr std::size_t spare_tokens = 32;

}  // namespace

std::size_t shared_tokens(const PromptTokens& one, const PromptTokens& other) {
  if (one.source != other.source) return 0;
  return one.source.size() + (std::ranges::mismatch(one.prefix, other.prefix).in1 - one.prefix.begin());
}

PrefixCache::Match PrefixCache::longest(const PromptTokens& prompt) {
  Match best;
  Entry* chosen = nullptr;
  // In sorted order, the entry that shares most is next to it.
  const auto after = entries_.lower_bound(prompt);
  for (const auto entry : {after, after == entries_.begin() ? entries_.end() : std::prev(after)}) {
    const std::size_t tokens = entry == entries_.end() ? 0 : shared_tokens(entry->first, prompt);
    if (tokens <= best.tokens) continue;
    chosen = &entry->second;
    best = {chosen->cache.get(), tokens};
  }
  if (chosen != nullptr) chosen->last_use = ++uses_;
  return best;
}

void PrefixCache::keep(const PromptTokens& prompt, const KeyValueCache& cache) {
  if (entries_.contains(prompt)) return;
  entries_[prompt] = {cache.fork(prompt.prefix.size()), ++uses_};
  while (entries_.size() > 1 && held_tokens() > most_tokens_) {
    entries_.erase(std::ranges::min_element(entries_, {}, [](const auto& entry) { return entry.second.last_use; }));
  }
}

std::size_t PrefixCache::held_tokens() const {
  std::size_t held = 0;
  const PromptTokens* previous = nullptr;
  for (const auto& [prompt, entry] : entries_) {
    held += prompt.source.size() + prompt.prefix.size() + spare_tokens;
    if (previous != nullptr && entry.cache->forks_share_memory()) held -= shared_tokens(*previous, prompt);
    previous = &prompt;
  }
  return held;
}

}  // namespace evenhand
