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

void row_gradient(const Norm& norm, const float* x, const float* of_result, float* of_x) {
  const std::int64_t width = norm.width;
  const auto of_scaled = [&](std::int64_t i) {
    return load_some(of_result + i, width - i) * load_some(norm.weight + i, width - i);
  };
  Floats squares = all(0);
  Floats along = all(0);
  for (std::int64_t i = 0; i < width; i += lanes) {
    const Floats value = load_some(x + i, width - i);
    squares += value * value;
    along += value * of_scaled(i);
  }
  const float factor = 1 / std::sqrt(sum_of(squares) / static_cast<float>(width) + norm.epsilon);
  // The part that would only lengthen the row is taken out.
  const float share = sum_of(along) / static_cast<float>(width) * factor * factor;
  for (std::int64_t i = 0; i < width; i += lanes)
    store_some(of_x + i, (of_scaled(i) - load_some(x + i, width - i) * share) * factor, width - i);
}

}  // namespace

void normalise_rows(const Norm& norm, Parallel parallel) {
  for_each_row(norm.rows, parallel,
               [&](std::int64_t row) { normalise_row(norm, norm.x + row * norm.width, norm.y + row * norm.width); });
}

void norm_gradients(const Norm& norm, const float* of_result, Parallel parallel) {
  for_each_row(norm.rows, parallel, [&](std::int64_t row) {
    const std::int64_t start = row * norm.width;
    row_gradient(norm, norm.x + start, of_result + start, norm.y + start);
  });
}

}  // namespace evenhand::kernels
