#pragma once

#include <array>

#include "neural/kernels/simd.hpp"

// The innermost loop of every product: a few rows times one panel, summed in registers.

namespace evenhand::kernels {

template <int Rows, typename Value = Floats>
using Tile = std::array<std::array<Value, 2>, Rows>;

// Adds `a`, whose rows are `stride` apart and whose columns `Step` apart, times `b`, which is `depth` rows of one
// panel.
template <int Rows, std::int64_t Step = 1>
[[gnu::always_inline]] inline void add_product(Tile<Rows>& tile, const float* a, std::int64_t stride, const float* b,
                                               std::int64_t depth) {
#pragma GCC unroll 4
  for (std::int64_t k = 0; k < depth; ++k) {
    const Floats left = load(b + k * panel);
    const Floats right = load(b + k * panel + lanes);
#pragma GCC unroll 8
    for (int row = 0; row < Rows; ++row) {
      const Floats factor = all(a[row * stride + k * Step]);
      tile[row][0] = multiply_add(factor, left, tile[row][0]);
      tile[row][1] = multiply_add(factor, right, tile[row][1]);
    }
  }
}

template <int Rows>
[[gnu::always_inline]] inline void store_tile(const Tile<Rows>& tile, float* to, std::int64_t stride) {
#pragma GCC unroll 8
  for (int row = 0; row < Rows; ++row) {
    store(to + row * stride, tile[row][0]);
    store(to + row * stride + lanes, tile[row][1]);
  }
}

// Stores the first `count` columns. `row_of(row)` gives where a row goes, and a factor for it.
template <int Rows>
[[gnu::always_inline]] inline void store_scaled(const Tile<Rows>& tile, std::int64_t count, const auto& row_of) {
  std::array<float, Rows * panel> sums;
  store_tile<Rows>(tile, sums.data(), panel);
  for (int row = 0; row < Rows; ++row) {
    const auto [to, factor] = row_of(row);
    for (std::int64_t half = 0; half < panel; half += lanes)
      store_some(to + half, load(&sums[row * panel + half]) * factor, count - half);
  }
}

// Adds the same product to rows of one panel that lie together in memory.
template <int Rows>
[[gnu::always_inline]] inline void add_to_sums(float* sums, const float* a, std::int64_t stride, const float* b,
                                               std::int64_t depth) {
  Tile<Rows> tile;
#pragma GCC unroll 8
  for (int i = 0; i < Rows; ++i) tile[i] = {load(sums + i * panel), load(sums + i * panel + lanes)};
  add_product<Rows>(tile, a, stride, b, depth);
  store_tile<Rows>(tile, sums, panel);
}

// Calls `body.operator()<rows>()`, for `rows` from 1 to `Most`.
template <int Most, typename Body>
void with_rows(std::int64_t rows, const Body& body) {
  if constexpr (Most > 1) {
    if (rows < Most) {
      with_rows<Most - 1>(rows, body);
      return;
    }
  }
  body.template operator()<Most>();
}

}  // namespace evenhand::kernels
