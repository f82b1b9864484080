#include <cmath>

#include "neural/kernels/blocking.hpp"

// Products in bytes. Each slice of each row, of the weights and of the input alike, has a scale of its own: one large
// value then blurs only its own slice, and no text affects another.

namespace evenhand::kernels {
namespace {

// Multiplying is the slow step, and widening a sum from 16 bits to 32 is a multiplication too. So the products of a
// stretch of this many inputs are first added in 16 bits, in two sums for each column.
constexpr std::int64_t stretch = 16;
// With inputs from -128 to 127, such a sum fits if the sizes of its eight weights add up to no more than this.
constexpr float largest_total = 255;
// Two products of weights and unsigned bytes must fit as well, where they have one sign.
constexpr float largest_pair = 127;

struct ByteStretch {
  // Four rows at a time: a column's four weights lie together.
  std::array<std::int8_t, stretch * panel> weights;
  // Where the sums start, so that they are those of each byte less 128.
  std::array<Shorts, 2> starts;
};

struct BytePiece {
  std::array<ByteStretch, slice_depth / stretch> stretches;
  std::array<float, panel> scales;
  // Of each column's weights, as they were rounded.
  std::array<float, panel> totals;
  // The sum of the stretches' starts.
  std::array<Ints, 2> starts;
};

// For each of a register's columns, the share that `weight(row)` takes of the tighter of the two limits.
template <typename Weight>
Floats share_of_limits(const Weight& weight) {
  Floats share = all(1e-30F);
  for (std::int64_t first = 0; first < slice_depth; first += stretch) {
    std::array totals{all(0), all(0)};
    for (std::int64_t k = 0; k < stretch; k += 2) {
      const Floats one = weight(first + k);
      const Floats other = weight(first + k + 1);
      totals[k / 2 % 2] += size_of(one) + size_of(other);
      share = larger(larger(size_of(one + other), larger(size_of(one), size_of(other))) / largest_pair, share);
    }
    share = larger(larger(totals[0], totals[1]) / largest_total, share);
  }
  return share;
}

void round_piece(const PieceValues& values, BytePiece& piece) {
  for (std::int64_t half = 0; half < 2; ++half) {
    const auto exact = [&](std::int64_t k) { return load(&values[k * panel + half * lanes]); };
    // Stays zero unless a weight is not a finite number, which must then show in the results.
    Floats damage = all(0);
    for (std::int64_t k = 0; k < slice_depth; ++k) damage += exact(k) * 0;
    Floats scale = share_of_limits(exact);
    const auto whole = [&](std::int64_t k) { return damage == 0 ? as_floats(rounded(exact(k) / scale)) : all(0); };
    // Rounding can carry a sum past its limit.
    for (Floats share = share_of_limits(whole); largest_of(share) > 1; share = share_of_limits(whole))
      scale = share > 1 ? scale * 1.02F : scale;

    Floats total = all(0);
    for (std::int64_t first = 0; first < slice_depth; first += stretch) {
      ByteStretch& part = piece.stretches[first / stretch];
      part.starts[half] = Shorts{};
      for (std::int64_t k = 0; k < stretch; k += 4) {
        Ints four{};
        for (int i = 0; i < 4; ++i) {
          total += whole(first + k + i);
          four |= (rounded(whole(first + k + i)) & 255) << 8 * i;
        }
        store(&part.weights[k * panel + half * 4 * lanes], four);
        part.starts[half] -= byte_products(std::bit_cast<Ints>(Shorts{} + 0x8080), four);
      }
    }
    store(&piece.scales[half * lanes], scale + damage);
    store(&piece.totals[half * lanes], total * scale);
    piece.starts[half] = rounded(total) * -128;
  }
}

// One slice of a row of the input: each value is about `middle + step * (byte - 128)`.
struct ByteSlice {
  std::array<std::uint8_t, slice_depth> bytes;
  float middle;
  float step;
};

void round_slice(const float* values, std::int64_t depth, ByteSlice& slice) {
  Floats low = all(values[0]);
  Floats high = low;
  Floats damage = all(0);
  for (std::int64_t k = 0; k < depth; k += lanes) {
    const Floats value = load_some(values + k, depth - k, values[0]);
    low = smaller(low, value);
    high = larger(high, value);
    damage += value * 0;
  }
  const float least = -largest_of(-low);
  const float step = std::max((largest_of(high) - least) / 255, 1e-30F);
  for (std::int64_t k = 0; k < blocks_of(depth, stretch) * stretch; k += lanes) {
    store(&slice.bytes[k], low_bytes(rounded((load_some(values + k, depth - k, least) - least) * (1 / step))));
  }
  slice.middle = least + 128 * step + sum_of(damage);
  slice.step = step;
}

#ifdef __AVX512VNNI__

// One instruction multiplies and adds in 32 bits. The sums are whole numbers, and so the same as without it.
template <int Rows>
[[gnu::always_inline]] inline void multiply_slice(Tile<Rows, Ints>& tile, const ByteSlice* rows, const BytePiece& piece,
                                                  std::int64_t depth) {
#pragma GCC unroll 8
  for (int row = 0; row < Rows; ++row) tile[row] = {piece.starts[0], piece.starts[1]};
  const ByteStretch* part = piece.stretches.data();
  for (std::int64_t first = 0; first < depth; first += stretch, ++part) {
#pragma GCC unroll 4
    for (std::int64_t k = 0; k < stretch; k += 4) {
      const auto left = load<Ints>(&part->weights[k * panel]);
      const auto right = load<Ints>(&part->weights[k * panel + 4 * lanes]);
#pragma GCC unroll 8
      for (int row = 0; row < Rows; ++row) {
        const Ints four = Ints{} + load<std::int32_t>(&rows[row].bytes[first + k]);
        tile[row] = {add_byte_products(tile[row][0], four, left), add_byte_products(tile[row][1], four, right)};
      }
    }
  }
}

#else

// Calls `take(row, half, sums)` with the products of one stretch, which begins at the input `first`.
template <int Rows, typename Take>
[[gnu::always_inline]] inline void multiply_stretch(const ByteSlice* rows, std::int64_t first, const ByteStretch& part,
                                                    const Take& take) {
  Tile<Rows, Shorts> narrow;
#pragma GCC unroll 8
  for (int row = 0; row < Rows; ++row) narrow[row] = {part.starts[0], part.starts[1]};
#pragma GCC unroll 4
  for (std::int64_t k = 0; k < stretch; k += 4) {
    const auto left = load<Ints>(&part.weights[k * panel]);
    const auto right = load<Ints>(&part.weights[k * panel + 4 * lanes]);
#pragma GCC unroll 8
    for (int row = 0; row < Rows; ++row) {
      const Ints four = Ints{} + load<std::int32_t>(&rows[row].bytes[first + k]);
      narrow[row][0] += byte_products(four, left);
      narrow[row][1] += byte_products(four, right);
      // Keeps the compiler from regrouping the sums, for which there are too few registers.
      asm volatile("" : "+v"(narrow[row][0]), "+v"(narrow[row][1]));
    }
  }
#pragma GCC unroll 8
  for (int row = 0; row < Rows; ++row) {
    take(row, 0, add_neighbours(narrow[row][0]));
    take(row, 1, add_neighbours(narrow[row][1]));
    asm volatile("" ::: "memory");
  }
}

template <int Rows>
[[gnu::always_inline]] inline void multiply_slice(Tile<Rows, Ints>& tile, const ByteSlice* rows, const BytePiece& piece,
                                                  std::int64_t depth) {
  // With the barrier above, this keeps the wide sums in memory, and the registers for the narrow ones.
  asm volatile("" : : "r"(&tile) : "memory");
  const ByteStretch* part = piece.stretches.data();
  multiply_stretch<Rows>(rows, 0, *part, [&](int row, int half, Ints more) { tile[row][half] = more; });
  for (std::int64_t first = stretch; first < depth; first += stretch)
    multiply_stretch<Rows>(rows, first, *++part, [&](int row, int half, Ints more) { tile[row][half] += more; });
}

#endif

template <int Rows>
[[gnu::always_inline]] inline void add_bytes(float* sums, const ByteSlice* rows, const BytePiece& piece,
                                             std::int64_t depth) {
  Tile<Rows, Ints> tile;
  multiply_slice<Rows>(tile, rows, piece, depth);
#pragma GCC unroll 8
  for (int row = 0; row < Rows; ++row) {
#pragma GCC unroll 2
    for (int half = 0; half < 2; ++half) {
      float* sum = sums + row * panel + half * lanes;
      const Floats base = multiply_add(all(rows[row].middle), load(&piece.totals[half * lanes]), load(sum));
      store(sum, multiply_add(as_floats(tile[row][half]), rows[row].step * load(&piece.scales[half * lanes]), base));
    }
  }
}

class ByteLayer final : public PackedLayer {
 public:
  ByteLayer(const LayerView& layer, Parallel parallel) : pieces_(layer, sizeof(BytePiece)) {
    parallel(pieces_.panels(), [&](std::int64_t number) {
      PieceValues values;
      for (std::int64_t slice = 0; slice < pieces_.slices(); ++slice) {
        read_piece(layer, number, slice, values);
        round_piece(values, *new (pieces_.at(number, slice)) BytePiece);
      }
    });
  }

  void multiply(const Product& product, Parallel parallel) const override {
    // By slice, then by row.
    const auto input = aligned<ByteSlice>(pieces_.slices() * product.rows);
    for_each_row(product.rows, parallel, [&](std::int64_t row) {
      for (std::int64_t slice = 0; slice < pieces_.slices(); ++slice) {
        round_slice(product.x + row * pieces_.in() + slice * slice_depth, pieces_.depth_of(slice),
                    input.get()[slice * product.rows + row]);
      }
    });
    pieces_.multiply<byte_rows>(
        product, parallel, [&]<int Rows>(float* sums, std::int64_t row, std::int64_t slice, const std::byte* piece) {
          add_bytes<Rows>(sums, input.get() + slice * product.rows + row, *reinterpret_cast<const BytePiece*>(piece),
                          pieces_.depth_of(slice));
        });
  }

 private:
  Pieces pieces_;
};

}  // namespace

std::unique_ptr<PackedLayer> pack_bytes(const LayerView& layer, Parallel parallel) {
  return std::make_unique<ByteLayer>(layer, parallel);
}

}  // namespace evenhand::kernels
