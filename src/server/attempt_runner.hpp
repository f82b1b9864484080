#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "server/attempt_queue.hpp"
#include "server/playground_store.hpp"
#include "server/settings.hpp"
#include "server/spending.hpp"

namespace evenhand::playground {

// Plays attempts, on a thread for each model, one for the judge and one for the referee. Each thread has its own
// connection to the store. Making one takes up the attempts that an earlier process left unfinished.
class AttemptRunner {
 public:
  struct Entry {
    std::int64_t attempt = 0;
    // False if the player had sent it before.
    bool is_new = true;
  };

  AttemptRunner(const Settings& settings, PlaygroundStore& records, Spending& spending);
  ~AttemptRunner();
  AttemptRunner(const AttemptRunner&) = delete;
  AttemptRunner& operator=(const AttemptRunner&) = delete;

  // Gives the game a model at random, and returns once it is on disk. Throws HttpError at a limit.
  Entry enter(Game game, const std::string& address);
  const AttemptQueue& queue() const { return queue_; }
  std::vector<std::string> models() const;

 private:
  void resume();
  std::string pick_model(const std::string& preferred);
  bool is_running() const;
  // Calls `step` until the server stops, pausing after an error.
  void repeat(const std::string& name, const std::function<void()>& step);
  void ask(const ModelSpec& spec);
  void judge();
  void referee();

  const Settings& settings_;
  PlaygroundStore& records_;
  Spending& spending_;
  AttemptQueue queue_;
  // By model: when it last failed, or 0 if it has replied since.
  std::map<std::string, std::atomic<std::int64_t>> failed_at_;
  std::atomic<bool> is_stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace evenhand::playground
