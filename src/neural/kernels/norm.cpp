#include "neural/kernels/norm.hpp"

#include <cmath>

#include "neural/kernels/simd.hpp"

namespace evenhand::kernels {
namespace {

void normalise_row(const Norm& norm, const float* x, float* y) {
  const std::int64_t width = norm.width;
  Floats sums = all(0);
  if (norm.bias != nullptr) {
    for (std::int64_t i = 0; i < width; i += lanes) sums += load_some(x + i, width - i);
  }
  const float mean = sum_of(sums) / static_cast<float>(width);
  Floats squares = all(0);
  for (std::int64_t i = 0; i < width; i += lanes) {
    const Floats centred = load_some(x + i, width - i, mean) - mean;
    squares += centred * centred;
  }
  const float factor = 1 / std::sqrt(sum_of(squares) / static_cast<float>(width) + norm.epsilon);
  for (std::int64_t i = 0; i < width; i += lanes) {
    const Floats scaled = (load_some(x + i, width - i) - mean) * factor * load_some(norm.weight + i, width - i);
    store_some(y + i, norm.bias == nullptr ? scaled : scaled + load_some(norm.bias + i, width - i), width - i);
  }
}

}  // namespace

void normalise_rows(const Norm& norm, Parallel parallel) {
  constexpr std::int64_t rows_a_task = 32;
  parallel(blocks_of(norm.rows, rows_a_task), [&](std::int64_t task) {
    for (std::int64_t row = task * rows_a_task; row < std::min(norm.rows, (task + 1) * rows_a_task); ++row) {
      normalise_row(norm, norm.x + row * norm.width, norm.y + row * norm.width);
    }
  });
}

}  // namespace evenhand::kernels
