#include <cmath>

#include "neural/kernels/blocking.hpp"

// Products in bytes. Each slice of each row, of the weights and of the input alike, has a scale of its own: one large
// value then blurs only its own slice, and no text affects another.

namespace evenhand::kernels {
namespace {

// Two products of this and 255 fit in 16 bits.
constexpr float largest_weight = 64;

struct BytePiece {
  // Four rows at a time: a column's four weights lie together.
  std::array<std::int8_t, slice_depth * panel> weights;
  std::array<float, panel> scales;
  // Of each column's weights, as they were rounded.
  std::array<float, panel> totals;
};

void round_piece(const PieceValues& values, BytePiece& piece) {
  for (std::int64_t half = 0; half < panel; half += lanes) {
    Floats largest = all(1e-30F);
    // Stays zero unless a weight is not a finite number, which must then show in the results.
    Floats damage = all(0);
    for (std::int64_t k = 0; k < slice_depth; ++k) {
      const Floats value = load(&values[k * panel + half]);
      largest = larger(larger(value, -value), largest);
      damage += value * 0;
    }
    Floats total = all(0);
    for (std::int64_t k = 0; k < slice_depth; ++k) {
      const Ints whole = rounded(load(&values[k * panel + half]) * (largest_weight / largest));
      total += as_floats(whole);
      for (std::int64_t i = 0; i < lanes; ++i) {
        piece.weights[(k / 4 * panel + half + i) * 4 + k % 4] = static_cast<std::int8_t>(whole[i]);
      }
    }
    store(&piece.scales[half], largest / largest_weight + damage);
    store(&piece.totals[half], total * (largest / largest_weight));
  }
}

// One slice of a row of the input: each value is about `least + step * byte`.
struct ByteSlice {
  std::array<std::uint8_t, slice_depth> bytes;
  float least;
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
  for (std::int64_t k = 0; k < depth; k += lanes) {
    store(&slice.bytes[k], low_bytes(rounded((load_some(values + k, depth - k, least) - least) * (1 / step))));
  }
  slice.least = least + sum_of(damage);
  slice.step = step;
}

template <int Rows>
[[gnu::always_inline]] inline void add_bytes(float* sums, const ByteSlice* rows, const BytePiece& piece,
                                             std::int64_t depth) {
  Tile<Rows, Ints> tile{};
#pragma GCC unroll 2
  for (std::int64_t k = 0; k < depth; k += 4) {
    const auto left = load<Ints>(&piece.weights[k * panel]);
    const auto right = load<Ints>(&piece.weights[k * panel + 4 * lanes]);
#pragma GCC unroll 8
    for (int row = 0; row < Rows; ++row) {
      const Ints four = Ints{} + load<std::int32_t>(&rows[row].bytes[k]);
      tile[row][0] += dot_bytes(four, left);
      tile[row][1] += dot_bytes(four, right);
      // Keeps the compiler from regrouping the sums, for which there are too few registers.
      asm("" : "+v"(tile[row][0]), "+v"(tile[row][1]));
    }
  }
#pragma GCC unroll 8
  for (int row = 0; row < Rows; ++row) {
#pragma GCC unroll 2
    for (int half = 0; half < 2; ++half) {
      float* sum = sums + row * panel + half * lanes;
      const Floats base = multiply_add(all(rows[row].least), load(&piece.totals[half * lanes]), load(sum));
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
