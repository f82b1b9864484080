#pragma once

#include <algorithm>

#include "ask/clock.hpp"

namespace evenhand {

// How many requests may be in flight. Each rate limit takes away one slot and ten replies give one back, so a burst of
// refusals cuts it at once to what the service took, while a stray one costs little.
class Throttle {
 public:
  explicit Throttle(std::size_t most) : most_(static_cast<double>(most)), slots_(most_) {}

  bool admits(std::size_t in_flight, AskClock::Time now) const {
    return now >= paused_until_ && static_cast<double>(in_flight) + 1 <= slots_;
  }

  void on_reply() { slots_ = std::min(most_, slots_ + 0.1); }
  void on_rate_limit() { slots_ = std::max(1.0, slots_ - 1); }
  void pause_until(AskClock::Time time) { paused_until_ = std::max(paused_until_, time); }

 private:
  double most_;
  double slots_;
  AskClock::Time paused_until_;
};

}  // namespace evenhand
