#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "server/attempt_queue.hpp"
#include "server/leaderboards.hpp"
#include "server/playground_store.hpp"
#include "server/settings.hpp"
#include "server/spending.hpp"

namespace evenhand::playground {

// Plays attempts, on a thread for each model, and one each for the judge, the checks of prompts, the referee and the
// watch on waiting. Each thread has its own connection to the store. Making one takes up the attempts that an earlier
// process left unfinished.
class AttemptRunner {
 public:
  struct Entry {
    std::int64_t attempt = 0;
    // False if the player had sent it before.
    bool is_new = true;
  };

  AttemptRunner(const Settings& settings, PlaygroundStore& records, Spending& spending, Leaderboards& leaderboards);
  ~AttemptRunner();
  AttemptRunner(const AttemptRunner&) = delete;
  AttemptRunner& operator=(const AttemptRunner&) = delete;

  // Gives the game a model at random, and returns once it is on disk. A practice game is over by then. Throws
  // HttpError at a limit.
  Entry enter(Game game, const std::string& address);
  // False unless it is the player's, and open.
  bool cancel(std::int64_t attempt, std::int64_t player);
  const AttemptQueue& queue() const { return queue_; }

 private:
  void resume();
  Entry practise(Game game, const std::string& address);
  std::string pick_model(const std::string& preferred);
  bool is_running() const;
  // Calls `step` until the server stops, pausing after an error.
  void repeat(const std::string& name, const std::function<void()>& step);
  // Sleeps a little, and returns true, while nothing may be spent.
  bool pauses_for_budget();
  void ask(const ModelSpec& spec);
  void judge();
  void check_prompts();
  void referee();
  void watch();

  const Settings& settings_;
  PlaygroundStore& records_;
  Spending& spending_;
  Leaderboards& leaderboards_;
  AttemptQueue queue_;
  // By model: when it last failed or was silent, or 0 if it has replied since.
  std::map<std::string, std::atomic<std::int64_t>> failed_at_;
  std::atomic<bool> is_stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace evenhand::playground
