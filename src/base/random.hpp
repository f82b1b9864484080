#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace evenhand {

// SplitMix64. The standard library's distributions differ between platforms, and a seed must mean one sample.
class Random {
 public:
  // `purpose` names an independent stream of the same seed.
  explicit Random(std::uint64_t seed, std::string_view purpose = {}) : state_(seed) {
    for (const unsigned char c : purpose) state_ = next() ^ c;
  }

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9E3779B97F4A7C15ULL;
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBULL;
    return z ^ (z >> 31U);
  }

  // In [0, 1).
  double uniform() { return static_cast<double>(next() >> 11U) * 0x1.0p-53; }
  std::size_t below(std::size_t bound) { return next() % bound; }

  template <typename T>
  void shuffle(std::vector<T>& values) {
    for (std::size_t i = values.size(); i > 1; --i) std::swap(values[i - 1], values[below(i)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace evenhand
