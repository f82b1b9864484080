#pragma once

#include <chrono>
#include <thread>

namespace evenhand {

// The time by which requests are paced and retried. Tests derive one that does not really wait.
class AskClock {
 public:
  using Duration = std::chrono::steady_clock::duration;
  using Time = std::chrono::steady_clock::time_point;

  virtual ~AskClock() = default;
  virtual Time now() { return std::chrono::steady_clock::now(); }
  virtual void sleep_until(Time time) { std::this_thread::sleep_until(time); }
};

}  // namespace evenhand
