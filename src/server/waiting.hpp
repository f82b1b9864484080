#pragma once

#include <chrono>
#include <string>

#include "server/attempt_queue.hpp"
#include "server/settings.hpp"

// What a player is told while an attempt is open.
namespace evenhand::playground {

// A model or judge that sends nothing for this long is said to be silent, and that is logged.
inline constexpr std::chrono::seconds notable_silence{10};

struct WaitReport {
  // "queue", "asking", "judging", "checking", "loading", "retrying", "silent" or "budget". These are in the API.
  std::string reason;
  // It names no model, and holds no provider's words.
  std::string message;

  // Whether the wait is the playground's fault, or its providers'.
  bool is_held_up() const { return reason == "retrying" || reason == "silent" || reason == "budget"; }
};

WaitReport report_on(const Settings& settings, const Game& game, const Wait& wait, bool is_over_budget);

}  // namespace evenhand::playground
