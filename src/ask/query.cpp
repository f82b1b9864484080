#include "ask/query.hpp"

#include <algorithm>

#include "base/hash.hpp"

namespace evenhand {

std::optional<Query> with_higher_limit(const std::string& cache_key, const Request& request) {
  // Stores hold the keys of these steps. A step of four wastes at most a third more tokens on the replies that were
  // cut.
  constexpr int lowest = 1024;
  constexpr int highest = 32'768;
  if (request.max_tokens >= highest) return std::nullopt;
  Query higher{request};
  higher.request.max_tokens = std::clamp(4 * request.max_tokens, lowest, highest);
  higher.cache_key = fingerprint({cache_key, "max_tokens", std::to_string(higher.request.max_tokens)});
  return higher;
}

std::string replacement_cache_key(const std::string& cache_key) { return fingerprint({cache_key, "replacement"}); }

}  // namespace evenhand
