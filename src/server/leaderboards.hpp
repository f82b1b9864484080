#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "server/playground_store.hpp"

namespace evenhand::playground {

// The leaderboards. Any thread may use it.
class Leaderboards {
 public:
  Leaderboards(PlaygroundStore& records, std::vector<std::string> models)
      : records_(records), models_(std::move(models)) {}

  // The first hundred, by points and then by provisional points.
  Json players();
  // A player's own row. Its rank is null until they have finished an attempt.
  Json player(std::int64_t id);
  // The most even-handed first, on the confirmed finds that were replayed against all of them.
  Json models();

 private:
  PlaygroundStore& records_;
  std::vector<std::string> models_;
  std::mutex mutex_;
  std::int64_t revision_ = -1;
  Json model_rows_;
};

}  // namespace evenhand::playground
