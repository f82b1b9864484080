#pragma once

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

}  // namespace evenhand::explorer
