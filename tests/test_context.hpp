#pragma once

#include <filesystem>

#include "base/context.hpp"

namespace evenhand {

// It shows nothing, has no environment, and finds the modules that were built beside the tests.
inline Context test_context() {
  return Context({.modules = std::filesystem::canonical("/proc/self/exe").parent_path() / "../lib/evenhand"});
}

}  // namespace evenhand
