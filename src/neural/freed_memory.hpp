#pragma once

// What the allocator does with memory that tensors have freed. Memory that goes back to the operating system costs
// a fault for each page when it is next needed. The Python extension has glibc's, and the program jemalloc.

namespace evenhand {

// Keeps enough for inference, where each layer frees and allocates the same few megabytes.
void keep_some_freed_memory();

// While it lives, keeps enough for training, where each pass frees and allocates the same gigabyte.
class FreedMemoryKeeper {
 public:
  FreedMemoryKeeper();
  FreedMemoryKeeper(const FreedMemoryKeeper&) = delete;
  FreedMemoryKeeper& operator=(const FreedMemoryKeeper&) = delete;
  ~FreedMemoryKeeper();
};

}  // namespace evenhand
