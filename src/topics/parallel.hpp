#pragma once

#include <cstddef>
#include <functional>
#include "base/context.hpp"

namespace evenhand::topics {

// The cores that this process may use, or OMP_NUM_THREADS if that is set.
std::size_t usable_cores(const Context& context);

// Calls `work(begin, end)` for each block of `block` indices below `count`. The blocks are the same for any number of
// threads; zero threads means all cores. Throws what `work` throws, and Stopped on Ctrl-C.
void in_blocks(const Context& context, std::size_t count, std::size_t block, std::size_t threads,
               const std::function<void(std::size_t begin, std::size_t end)>& work);

}  // namespace evenhand::topics
