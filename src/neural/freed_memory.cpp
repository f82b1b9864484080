#include "neural/freed_memory.hpp"

#include <climits>
#include <cstddef>
#ifdef __GLIBC__
#include <malloc.h>

// jemalloc's, and null without it.
extern "C" [[gnu::weak]] int mallctl(const char* name, void* old, std::size_t* old_size, void* value, std::size_t size);
#endif

namespace evenhand {
namespace {

void keep_freed([[maybe_unused]] int bytes) {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, bytes);
  // The first arena is made before jemalloc takes in the program's settings.
  std::size_t threshold = bytes;
  if (mallctl != nullptr) mallctl("arena.0.oversize_threshold", nullptr, nullptr, &threshold, sizeof threshold);
#endif
}

}  // namespace

void keep_some_freed_memory() { keep_freed(256 << 20); }

FreedMemoryKeeper::FreedMemoryKeeper() { keep_freed(INT_MAX); }

FreedMemoryKeeper::~FreedMemoryKeeper() { keep_some_freed_memory(); }

}  // namespace evenhand
