#pragma once

#include <chrono>
#include <mutex>
#include <utility>

#include "base/error.hpp"

namespace evenhand::explorer {

// A request that is turned down. Unlike other errors' messages, this one's may be shown to anyone.
class Refusal : public InputError {
 public:
  enum class Cause { bad_request, not_found, busy };

  template <typename... Args>
  Refusal(Cause cause, fmt::format_string<Args...> format, Args&&... args)
      : InputError(format, std::forward<Args>(args)...), cause_(cause) {}

  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

// Gives up after a while, so that requests do not pile up behind a slow one.
inline std::unique_lock<std::timed_mutex> wait_for_turn(std::timed_mutex& mutex) {
  std::unique_lock turn(mutex, std::chrono::seconds(10));
  if (!turn) throw Refusal(Refusal::Cause::busy, "The server is busy with a large run. Try again.");
  return turn;
}

}  // namespace evenhand::explorer
