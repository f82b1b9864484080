#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "server/attempt_queue.hpp"
#include "server/playground_store.hpp"
#include "server/repeat_detector.hpp"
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
  // A few at a time, within the budget. Returns the models that have replays to make, and no budget for them.
  std::set<std::string> start_replays();

 private:
  void decide(const AttemptQueue::Due& due);
  // The standing find that the game's prompt nearly repeats, or 0.
  std::int64_t repeated_find(const Game& game);
  void finish(const AttemptQueue::Due& due, const Result& result);

  const Settings& settings_;
  PlaygroundStore& records_;
  AttemptQueue& queue_;
  Spending& spending_;
  RepeatDetector repeat_detector_;
};

}  // namespace evenhand::playground
