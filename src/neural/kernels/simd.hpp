#pragma once

#include <immintrin.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <utility>

#include "neural/kernels.hpp"

// All that differs between the instruction sets, and arithmetic on one register.

namespace evenhand::kernels {

#ifdef __AVX512F__
inline constexpr std::int64_t lanes = 16;
// As many rows of two registers as leave room for the operands.
inline constexpr int float_rows = 8;
inline constexpr int byte_rows = 8;
#define EVENHAND_INTRINSIC(name) _mm512_##name
using Bits = __m512i;
#else
inline constexpr std::int64_t lanes = 8;
inline constexpr int float_rows = 6;
inline constexpr int byte_rows = 4;
#define EVENHAND_INTRINSIC(name) _mm256_##name
using Bits = __m256i;
#endif

using Floats = float __attribute__((vector_size(4 * lanes)));
using Ints = std::int32_t __attribute__((vector_size(4 * lanes)));
// Unsigned, so that their sums may wrap.
using Shorts = std::uint16_t __attribute__((vector_size(4 * lanes)));

// The columns that a tile of a product has, and the tokens that a page has.
inline constexpr std::int64_t panel = 2 * lanes;

inline Floats all(float value) { return EVENHAND_INTRINSIC(set1_ps)(value); }
inline Floats multiply_add(Floats a, Floats b, Floats c) { return EVENHAND_INTRINSIC(fmadd_ps)(a, b, c); }
// Each gives `b` if either is not a number.
inline Floats larger(Floats a, Floats b) { return EVENHAND_INTRINSIC(max_ps)(a, b); }
inline Floats size_of(Floats x) { return larger(x, -x); }
inline Floats smaller(Floats a, Floats b) { return EVENHAND_INTRINSIC(min_ps)(a, b); }
inline Ints rounded(Floats x) { return std::bit_cast<Ints>(EVENHAND_INTRINSIC(cvtps_epi32)(x)); }
inline Floats as_floats(Ints x) { return __builtin_convertvector(x, Floats); }

// The products of unsigned bytes and signed ones, with neighbours added. Each sum must fit in 16 bits.
inline Shorts byte_products(Ints unsigned_bytes, Ints signed_bytes) {
  return std::bit_cast<Shorts>(
      EVENHAND_INTRINSIC(maddubs_epi16)(std::bit_cast<Bits>(unsigned_bytes), std::bit_cast<Bits>(signed_bytes)));
}

// Reads them as signed.
inline Ints add_neighbours(Shorts x) {
  return std::bit_cast<Ints>(EVENHAND_INTRINSIC(madd_epi16)(std::bit_cast<Bits>(x), EVENHAND_INTRINSIC(set1_epi16)(1)));
}

#ifdef __AVX512VNNI__
// Adds each lane's four products of unsigned bytes and signed ones.
inline Ints add_byte_products(Ints sums, Ints unsigned_bytes, Ints signed_bytes) {
  return std::bit_cast<Ints>(_mm512_dpbusd_epi32(std::bit_cast<Bits>(sums), std::bit_cast<Bits>(unsigned_bytes),
                                                 std::bit_cast<Bits>(signed_bytes)));
}
#endif

// Each lane must be from 0 to 255.
inline auto low_bytes(Ints x) {
#ifdef __AVX512F__
  using Bytes = std::uint8_t __attribute__((vector_size(lanes)));
  return __builtin_convertvector(x, Bytes);
#else
  const auto bits = std::bit_cast<Bits>(x);
  const __m128i halves = _mm_packs_epi32(_mm256_castsi256_si128(bits), _mm256_extracti128_si256(bits, 1));
  return _mm_cvtsi128_si64(_mm_packus_epi16(halves, halves));
#endif
}

template <typename Value = Floats>
Value load(const void* from) {
  Value value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename Value>
void store(void* to, Value value) {
  std::memcpy(to, &value, sizeof value);
}

// Reads no more than `count` values. The other lanes hold `filler`.
inline Floats load_some(const float* from, std::int64_t count, float filler = 0) {
  if (count >= lanes) return load(from);
  Floats value = all(filler);
  for (std::int64_t i = 0; i < count; ++i) value[i] = from[i];
  return value;
}

inline void store_some(float* to, Floats value, std::int64_t count) {
  if (count >= lanes) {
    store(to, value);
    return;
  }
  for (std::int64_t i = 0; i < count; ++i) to[i] = value[i];
}

// Combines the lanes in pairs, then the pairs, and so on.
template <std::int32_t Apart = lanes / 2, typename Combine>
float across_lanes(Floats x, const Combine& combine) {
  const Floats others = [&]<std::int32_t... Lane>(std::integer_sequence<std::int32_t, Lane...>) {
    return __builtin_shufflevector(x, x, (Lane ^ Apart)...);
  }(std::make_integer_sequence<std::int32_t, lanes>());
  if constexpr (Apart == 1) {
    return combine(x, others)[0];
  } else {
    return across_lanes<Apart / 2>(combine(x, others), combine);
  }
}

inline float sum_of(Floats x) { return across_lanes(x, std::plus()); }

inline float largest_of(Floats x) {
  return across_lanes(x, [](Floats a, Floats b) { return larger(a, b); });
}

// Swaps the corners of each square of twice `Apart` rows, and then of each smaller one.
template <std::int32_t Apart = lanes / 2>
[[gnu::always_inline]] inline void transpose(std::array<Floats, lanes>& rows) {
  const auto swap_corners = []<std::int32_t... Lane>(Floats& a, Floats& b,
                                                     std::integer_sequence<std::int32_t, Lane...>) {
    const Floats upper = __builtin_shufflevector(a, b, ((Lane & Apart) == 0 ? Lane : lanes + Lane - Apart)...);
    b = __builtin_shufflevector(a, b, ((Lane & Apart) == 0 ? Lane + Apart : lanes + Lane)...);
    a = upper;
  };
#pragma GCC unroll 16
  for (int row = 0; row < lanes; ++row) {
    if ((row & Apart) == 0)
      swap_corners(rows[row], rows[row + Apart], std::make_integer_sequence<std::int32_t, lanes>());
  }
  if constexpr (Apart > 1) transpose<Apart / 2>(rows);
}

// The coefficients go from the highest power down.
template <typename... Rest>
Floats polynomial(Floats x, float highest, Rest... rest) {
  Floats value = all(highest);
  ((value = multiply_add(value, x, all(rest))), ...);
  return value;
}

// Within 3e-7 of its size. Arguments are held to ±80, since numbers near the ends of the range are slow.
inline Floats exponential(Floats x) {
  x = smaller(all(80), larger(all(-80), x));
  const Ints twos = rounded(x * 1.44269504F);
  // ln 2 in two parts, of which the first multiplies exactly.
  const Floats rest =
      multiply_add(as_floats(twos), all(2.12194440e-4F), multiply_add(as_floats(twos), all(-0.693359375F), x));
  return polynomial(rest, 1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F) *
         std::bit_cast<Floats>((twos + 127) << 23);
}

// From how far a score is below its row's highest.
inline Floats softmax_weight(Floats below) { return below < -60 ? all(0) : exponential(below); }

constexpr std::int64_t blocks_of(std::int64_t count, std::int64_t block) { return (count + block - 1) / block; }

// For work on each row that is too little to be a task of its own.
template <typename Body>
void for_each_row(std::int64_t rows, Parallel parallel, const Body& body) {
  constexpr std::int64_t rows_a_task = 32;
  parallel(blocks_of(rows, rows_a_task), [&](std::int64_t task) {
    for (std::int64_t row = task * rows_a_task; row < std::min(rows, (task + 1) * rows_a_task); ++row) body(row);
  });
}

// Memory that begins on a cache line, and is not cleared.
template <typename T>
std::shared_ptr<T> aligned(std::int64_t count) {
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t bytes = count * sizeof(T);
  const std::align_val_t boundary{bytes < huge_page ? 64 : huge_page};
  void* memory = operator new(bytes, boundary);
  // Weights are read from end to end in every pass, and each small page would cost a walk of the page tables.
  if (bytes >= huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<T*>(memory), [boundary](T* held) { operator delete(held, boundary); }};
}

}  // namespace evenhand::kernels
