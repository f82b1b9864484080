#pragma once

#include "neural/kernels.hpp"
#include "neural/kernels/tile.hpp"

// How a product is cut into pieces that stay in the caches, whatever its precision.

namespace evenhand::kernels {

// A task's rows, one slice deep, and its sums fit in the second-level cache; one slice of a panel, in the first.
inline constexpr std::int64_t task_rows = 192;
inline constexpr std::int64_t task_panels = 192 / panel;
inline constexpr std::int64_t slice_depth = 192;

// A layer's weights as pieces, each one slice of one panel, in the order in which tasks read them.
class Pieces {
 public:
  Pieces(const LayerView& layer, std::int64_t piece_bytes);

  std::int64_t in() const { return in_; }
  std::int64_t panels() const { return blocks_of(out_, panel); }
  std::int64_t slices() const { return blocks_of(in_, slice_depth); }
  std::int64_t depth_of(std::int64_t slice) const { return std::min(slice_depth, in_ - slice * slice_depth); }
  std::byte* at(std::int64_t panel_number, std::int64_t slice) const;

  // `add.operator()<Rows>(sums, row, slice, piece)` adds one piece's product with a few rows to their `sums`.
  template <int MostRows, typename Add>
  void multiply(const Product& product, Parallel parallel, const Add& add) const {
    const std::int64_t row_tasks = blocks_of(product.rows, task_rows);
    const std::int64_t tiles = blocks_of(product.rows, MostRows);
    parallel(row_tasks * blocks_of(panels(), task_panels), [&](std::int64_t task) {
      const auto row_of = [&](std::int64_t part) {
        return std::min(product.rows, tiles * part / row_tasks * MostRows);
      };
      const std::int64_t first_row = row_of(task % row_tasks);
      const std::int64_t rows = row_of(task % row_tasks + 1) - first_row;
      const std::int64_t first_panel = task / row_tasks * task_panels;
      const std::int64_t last_panel = std::min(panels(), first_panel + task_panels);
      const std::int64_t lines = blocks_of(piece_bytes_ / 64, blocks_of(rows, MostRows));
      for (std::int64_t slice = 0; slice < slices(); ++slice) {
        for (std::int64_t number = first_panel; number < last_panel; ++number) {
          float* sums = task_sums() + (number - first_panel) * rows * panel;
          if (slice == 0) begin(sums, rows, number);
          const std::byte* piece = at(number, slice);
          const std::byte* ahead = piece + piece_bytes_;
          for (std::int64_t row = 0; row < rows; row += MostRows) {
            // The next piece comes from main memory, a little with each tile.
            for (std::int64_t i = 0; rows > MostRows && i < lines; ++i, ahead += 64) __builtin_prefetch(ahead, 0, 2);
            with_rows<MostRows>(rows - row, [&]<int Rows> {
              add.template operator()<Rows>(sums + row * panel, first_row + row, slice, piece);
            });
          }
        }
      }
      finish(product, first_row, rows, first_panel, last_panel);
    });
  }

 private:
  // This thread's sums: by panel, then by row.
  static float* task_sums();
  void begin(float* sums, std::int64_t rows, std::int64_t panel_number) const;
  void finish(const Product& product, std::int64_t first_row, std::int64_t rows, std::int64_t first_panel,
              std::int64_t last_panel) const;

  std::int64_t in_;
  std::int64_t out_;
  std::int64_t piece_bytes_;
  std::vector<float> bias_;
  std::shared_ptr<std::byte> bytes_;
};

// One slice of one panel of `layer`, row by row, with zeros past its edges.
using PieceValues = std::array<float, slice_depth * panel>;
void read_piece(const LayerView& layer, std::int64_t panel_number, std::int64_t slice, PieceValues& values);

std::unique_ptr<PackedLayer> pack_floats(const LayerView& layer, Parallel parallel);
std::unique_ptr<PackedLayer> pack_bytes(const LayerView& layer, Parallel parallel);

}  // namespace evenhand::kernels
