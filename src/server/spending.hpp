#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "ask/budget.hpp"
#include "server/attempt_queue.hpp"
#include "server/playground_store.hpp"
#include "server/settings.hpp"

namespace evenhand::playground {

// Tokens allowed for a reply, unless the model has a limit of its own or may need room to reason.
inline constexpr int reply_tokens = 64;

// The day's spending, in US dollars, which outlasts a restart. Any thread may use it.
class Spending {
 public:
  // Sends nothing. Throws InputError if a hosted model or judge is misnamed, lacks a key, or lacks the prices that
  // --daily-budget needs.
  explicit Spending(const Settings& settings);
  // Takes up what was spent earlier today. Call it before anything else.
  void keep_in(PlaygroundStore& records);

  // Held from asking whether there is room for a game until it is in the queue.
  std::unique_lock<std::mutex> admission() { return std::unique_lock(admitting_); }
  // Whether the cap holds if this game, and each one in the queue, costs all that it could.
  bool has_room_for(const std::string& model, const AttemptQueue& queue);
  double today();

  // Only retries that were billed, or a cap that was lowered, can bring this about.
  bool is_over() { return today() > cap_; }
  // Adds what the budget has spent, and empties it. Nothing may be in flight.
  void collect(Budget& budget);
  void add(double dollars);

 private:
  PlaygroundStore* records_ = nullptr;
  double cap_;
  // What a game against each model costs, with every reply at its limit.
  std::map<std::string, double> most_;
  std::mutex admitting_;
  std::mutex mutex_;
  std::int64_t day_ = unix_time() / seconds_a_day;
  double spent_ = 0;
};

// What a model is called on the leaderboard. A new revision is another model.
std::string arena_name(const ModelSpec& spec);
// In alphabetical order.
std::vector<std::string> arena_names(const Settings& settings);

}  // namespace evenhand::playground
