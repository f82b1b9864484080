#pragma once

#include <chrono>
#include <optional>

#include "base/random.hpp"
#include "models/generator.hpp"

namespace evenhand {

// One request's retries.
class Retries {
 public:
  // How long to wait before the next try, or nothing to give up. `replies` counts those that the whole run has had.
  std::optional<std::chrono::milliseconds> after(const Fault& fault, std::size_t replies, Random& jitter);

 private:
  int tries_ = 0;
  int faults_ = 0;
  // Rate limits since any request last got through. While others do, this one has only been unlucky.
  int limits_ = 0;
  std::size_t replies_seen_ = 0;
};

}  // namespace evenhand
