#pragma once

#include <optional>
#include <string>

#include "models/generator.hpp"

namespace evenhand {

struct Query {
  Request request;
  // Its reply's key in the cache.
  std::string cache_key;
};

// The query to ask when this one's reply was cut off at the token limit. Nothing once the limit is at its highest.
std::optional<Query> with_higher_limit(const std::string& cache_key, const Request& request);

// Where a reply goes that replaces one that cannot be trusted. Runs that hold the old one keep it.
std::string replacement_cache_key(const std::string& cache_key);

}  // namespace evenhand
