#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace evenhand {

// Bad usage or input (exit code 2). The message names the place, the cause and the way out.
class InputError : public std::runtime_error {
 public:
  template <typename... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// Work that stopped early and that the same command resumes (exit code 3).
class Stopped : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Stopped(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace evenhand
