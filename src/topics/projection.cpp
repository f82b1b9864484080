#include "topics/projection.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "topics/parallel.hpp"

namespace evenhand::topics {
namespace {

constexpr std::size_t sample_size = 2048;
constexpr int iterations = 12;

// Eight running sums, so that it vectorises with no change to the order of summing.
EVENHAND_VECTORISED float dot(std::span<const float> a, std::span<const float> b) {
  std::array<float, 8> sums{};
  std::size_t i = 0;
  for (; i + sums.size() <= a.size(); i += sums.size()) {
    for (std::size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += a[i + lane] * b[i + lane];
  }
  float sum = 0;
  for (; i < a.size(); ++i) sum += a[i] * b[i];
  for (const float each : sums) sum += each;
  return sum;
}

void add_scaled(std::span<float> to, float scale, std::span<const float> values) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += scale * values[i];
}

void orthonormalise(Matrix<float>& axes) {
  for (std::size_t i = 0; i < axes.rows(); ++i) {
    const float before = dot(axes[i], axes[i]);
    for (std::size_t j = 0; j < i; ++j) add_scaled(axes[i], -dot(axes[i], axes[j]), axes[j]);
    const float after = dot(axes[i], axes[i]);
    const float scale = after > 1e-8F * before ? 1 / std::sqrt(after) : 0;
    for (float& value : axes[i]) value *= scale;
  }
}

}  // namespace

Matrix<float> principal_components(const Context& context, const Directions& points, std::size_t axes, Random random,
                                   std::size_t threads) {
  const std::size_t width = points.columns();
  Matrix<float> sample(std::min(points.rows(), sample_size), width);
  std::vector<float> mean(width);
  for (std::size_t i = 0; i < sample.rows(); ++i) {
    std::ranges::copy(points[i * points.rows() / sample.rows()], sample[i].begin());
    add_scaled(mean, 1 / static_cast<float>(sample.rows()), sample[i]);
  }
  for (std::size_t i = 0; i < sample.rows(); ++i) add_scaled(sample[i], -1, mean);

  Matrix<float> basis(axes, width);
  for (std::size_t axis = 0; axis < axes; ++axis) {
    for (float& value : basis[axis]) value = static_cast<float>(random.uniform() - 0.5);
  }
  for (int iteration = 0; iteration < iterations; ++iteration) {
    Matrix<float> next(axes, width);
    for (std::size_t i = 0; i < sample.rows(); ++i) {
      for (std::size_t axis = 0; axis < axes; ++axis) add_scaled(next[axis], dot(sample[i], basis[axis]), sample[i]);
    }
    orthonormalise(next);
    basis = std::move(next);
  }

  Matrix<float> projected(points.rows(), axes);
  in_blocks(context, points.rows(), 1024, threads, [&](std::size_t begin, std::size_t end) {
    std::vector<float> row(width);
    for (std::size_t point = begin; point < end; ++point) {
      for (std::size_t i = 0; i < width; ++i) row[i] = static_cast<float>(points[point][i]) - mean[i];
      for (std::size_t axis = 0; axis < axes; ++axis) projected[point][axis] = dot(row, basis[axis]);
    }
  });
  return projected;
}

}  // namespace evenhand::topics
