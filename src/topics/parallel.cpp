#include "topics/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <thread>
#include <vector>

namespace evenhand::topics {

std::size_t usable_cores(const Context& context) {
  if (const auto stated = context.environment("OMP_NUM_THREADS")) {
    if (const long count = std::strtol(stated->c_str(), nullptr, 10); count > 0 && count <= 4096) return count;
  }
#ifdef __linux__
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

void in_blocks(const Context& context, std::size_t count, std::size_t block, std::size_t threads,
               const std::function<void(std::size_t, std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::atomic_flag has_failed;
  std::exception_ptr failure;
  const auto take_blocks = [&] {
    try {
      for (std::size_t begin = 0; (begin = next.fetch_add(block)) < count;) {
        context.stop_if_cancelled();
        work(begin, std::min(count, begin + block));
      }
    } catch (...) {
      next = count;
      if (!has_failed.test_and_set()) failure = std::current_exception();
    }
  };
  const std::size_t wanted = std::min(threads == 0 ? usable_cores(context) : threads, (count + block - 1) / block);
  std::vector<std::thread> others;
  for (std::size_t i = 1; i < wanted; ++i) others.emplace_back(take_blocks);
  take_blocks();
  for (std::thread& other : others) other.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace evenhand::topics
