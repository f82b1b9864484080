#pragma once

#include <atomic>
#include <memory>

namespace evenhand {

// A request that work should stop. Copies share it. Unlike std::stop_source it runs no callbacks, so a signal handler
// may set it.
class StopToken {
 public:
  // Returns whether a stop had been requested before.
  bool request_stop() const noexcept { return is_requested_->exchange(true); }
  bool is_requested() const noexcept { return is_requested_->load(); }

 private:
  std::shared_ptr<std::atomic<bool>> is_requested_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace evenhand
