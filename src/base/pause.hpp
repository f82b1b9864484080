#pragma once

#include <chrono>

namespace evenhand {

// Throws Stopped on Ctrl-C.
void pause_for(std::chrono::milliseconds time);

}  // namespace evenhand
