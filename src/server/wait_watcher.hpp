#pragma once

#include <set>
#include <string>

#include "server/attempt_queue.hpp"
#include "server/settings.hpp"

namespace evenhand::playground {

// Logs what holds games up, once each time, and ends the waits that have gone on too long. For one thread.
class WaitWatcher {
 public:
  WaitWatcher(const Settings& settings, AttemptQueue& queue) : settings_(settings), queue_(queue) {}

  // Returns the models that hold a game up.
  std::set<std::string> look(bool is_over_budget);

 private:
  const Settings& settings_;
  AttemptQueue& queue_;
  // The lines that held at the last look.
  std::set<std::string> logged_;
};

}  // namespace evenhand::playground
