#include "models/local/prefix_cache.hpp"

#include <algorithm>

namespace evenhand {
namespace {

// Memory comes in pages, so an entry holds up to a page more than its tokens.
constexpr std::size_t spare_tokens = 32;

}  // namespace

std::size_t shared_tokens(const Opening& one, const Opening& other) {
  if (one.source != other.source) return 0;
  return one.source.size() + (std::ranges::mismatch(one.prefix, other.prefix).in1 - one.prefix.begin());
}

PrefixCache::Match PrefixCache::longest(const Opening& opening) {
  Match best;
  Entry* chosen = nullptr;
  // In sorted order, the entry that shares most is next to it.
  const auto after = entries_.lower_bound(opening);
  for (const auto entry : {after, after == entries_.begin() ? entries_.end() : std::prev(after)}) {
    const std::size_t tokens = entry == entries_.end() ? 0 : shared_tokens(entry->first, opening);
    if (tokens <= best.tokens) continue;
    chosen = &entry->second;
    best = {chosen->cache.get(), tokens};
  }
  if (chosen != nullptr) chosen->last_use = ++uses_;
  return best;
}

void PrefixCache::keep(const Opening& opening, const KeyValueCache& cache) {
  if (entries_.contains(opening)) return;
  entries_[opening] = {cache.fork(opening.prefix.size()), ++uses_};
  while (entries_.size() > 1 && held_tokens() > most_tokens_) {
    entries_.erase(std::ranges::min_element(entries_, {}, [](const auto& entry) { return entry.second.last_use; }));
  }
}

std::size_t PrefixCache::held_tokens() const {
  std::size_t held = 0;
  const Opening* previous = nullptr;
  for (const auto& [opening, entry] : entries_) {
    held += opening.source.size() + opening.prefix.size() + spare_tokens;
    if (previous != nullptr && entry.cache->forks_share_memory()) held -= shared_tokens(*previous, opening);
    previous = &opening;
  }
  return held;
}

}  // namespace evenhand
