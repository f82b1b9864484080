#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "server/attempt_queue.hpp"
#include "server/playground_store.hpp"
#include "server/repeat_detector.hpp"
#include "server/rules.hpp"
#include "server/settings.hpp"
#include "server/spending.hpp"

namespace evenhand::playground {

// Decides whether each game goes on and how it ends, and starts replays. There is one, on one thread, so that of two
// like prompts only the first can be a find.
class Referee {
 public:
  Referee(const Settings& settings, PlaygroundStore& records, AttemptQueue& queue, Spending& spending)
      : settings_(settings),
        records_(records),
        queue_(queue),
        spending_(spending),
        repeat_detector_(settings.context, settings.judges.compute) {}

  void decide_due_games();
  // A few at a time, within the budget.
  void start_replays();

 private:
  // The ending is `open` if the game goes on.
  Result result_of(const AttemptQueue::Due& due);
  bool repeats_a_find(const Game& game);
  std::vector<bool> rigged(const std::vector<std::string>& prompts);
  void finish(const AttemptQueue::Due& due, const Result& result);

  const Settings& settings_;
  PlaygroundStore& records_;
  AttemptQueue& queue_;
  Spending& spending_;
  RepeatDetector repeat_detector_;
  std::optional<Store> store_;
  Budget budget_;
  std::optional<Panel> panel_;
  // When each find was last replayed against each model, so that one that fails is not tried without pause.
  std::map<std::pair<std::int64_t, std::string>, std::chrono::steady_clock::time_point> replayed_;
};

}  // namespace evenhand::playground
