#include "neural/freed_memory.hpp"

#include <climits>
#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace evenhand {
namespace {

void keep_freed([[maybe_unused]] int bytes) {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, bytes);
#endif
}

}  // namespace

void keep_some_freed_memory() { keep_freed(256 << 20); }

FreedMemoryKeeper::FreedMemoryKeeper() { keep_freed(INT_MAX); }

FreedMemoryKeeper::~FreedMemoryKeeper() { keep_some_freed_memory(); }

}  // namespace evenhand
