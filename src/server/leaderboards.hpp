#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "server/playground_store.hpp"

namespace evenhand::playground {

// Why a model's replays are not being made.
enum class Hindrance { silence, budget };

// The leaderboards. Any thread may use it.
class Leaderboards {
 public:
  Leaderboards(PlaygroundStore& records, std::vector<std::string> models)
      : records_(records), own_reader_(records.path()), models_(std::move(models)) {}

  // The first hundred players and the models, as the API gives them.
  std::string text();
  // A player's own row. Its rank is null until they have finished an attempt.
  Json player(std::int64_t id);
  // The most even-handed first. See model_ranking.hpp.
  Json models();
  // The other model that its replays show to be even-handed, or "".
  std::string even_handed_besides(const std::string& model);
  // The ranking does not wait for these models' replays.
  void set_hindered(Hindrance hindrance, std::set<std::string> models);

 private:
  void refresh();

  PlaygroundStore& records_;
  std::mutex mutex_;
  // So that the leaderboard never waits in line with players' requests.
  Database own_reader_;
  std::vector<std::string> models_;
  std::map<Hindrance, std::set<std::string>> hindered_;
  // What the rows were worked out from. -1 if that has changed.
  std::int64_t data_version_ = -1;
  std::int64_t revision_ = -1;
  Json model_rows_;
  std::string text_;
};

}  // namespace evenhand::playground
