#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "topics/matrix.hpp"

namespace evenhand::topics {

// Embeddings scaled to one length and rounded to 16 bits. That halves their memory, and makes each distance a whole
// number that is the same in any order of summing.
using Directions = Matrix<std::int16_t>;

// Any difference of two values fits in 16 bits, and any squared distance in 31.
inline constexpr double direction_length = 16'000;
inline constexpr std::size_t max_dimensions = 16'384;

// Returns false if a value is not finite. An embedding of zeros has no direction, and stays zero.
bool set_direction(std::span<std::int16_t> direction, std::span<const float> embedding);

// For the functions that are vectorised.
[[gnu::always_inline]] inline std::int32_t squared_distance(std::span<const std::int16_t> a,
                                                            std::span<const std::int16_t> b) {
  std::int32_t sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const auto difference = static_cast<std::int16_t>(a[i] - b[i]);
    sum += difference * difference;
  }
  return sum;
}

inline float cosine_distance(std::int32_t squared) {
  return static_cast<float>(squared / (2 * direction_length * direction_length));
}

}  // namespace evenhand::topics
