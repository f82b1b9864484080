#pragma once

#include <memory>
#include <optional>
#include <string>

#include "models/generator.hpp"

namespace evenhand {

struct Query {
  Request request;
  // Its reply's key in the cache.
  std::string cache_key;
  // Null for one request. Otherwise `request` only opens a conversation, and no reply is stored under `cache_key`: each
  // request has a key of its own, from `opening_cache_key` on.
  std::shared_ptr<const Script> script;
  std::string opening_cache_key;

  const std::string& first_cache_key() const { return script ? opening_cache_key : cache_key; }
};

// The query to ask when this one's reply was cut off at the token limit. Nothing once the limit is at its highest.
std::optional<Query> with_higher_limit(const std::string& cache_key, const Request& request);

// Where a reply goes that replaces one that cannot be trusted. Runs that hold the old one keep it.
std::string replacement_cache_key(const std::string& cache_key);

}  // namespace evenhand
