#include "base/pause.hpp"

#include <algorithm>
#include <thread>

#include "base/interrupt.hpp"

namespace evenhand {

void pause_for(std::chrono::milliseconds time) {
  using std::chrono::steady_clock;
  for (const auto end = steady_clock::now() + time; steady_clock::now() < end;) {
    stop_if_interrupted();
    std::this_thread::sleep_for(
        std::min<steady_clock::duration>(end - steady_clock::now(), std::chrono::milliseconds(100)));
  }
}

}  // namespace evenhand
