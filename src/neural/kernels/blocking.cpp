#include "neural/kernels/blocking.hpp"

#include <numbers>

namespace evenhand::kernels {
namespace {

// One row of a task's results.
using Run = std::array<Floats, 2 * task_panels>;

// `values` times the sigmoid of `of`. Short loops, one after another, keep the processor fuller than one long chain of
// dependent steps would.
template <typename Of>
void times_sigmoid(Run& values, const Of& of) {
  Run powers;
  for (std::size_t i = 0; i < values.size(); ++i) powers[i] = exponential(-of(values[i]));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] /= 1 + powers[i];
}

// GELU is max(x, 0) less |x| times the normal distribution's tail at |x|. The polynomials are minimax fits: to the
// tail's logarithm, within 1e-7 of the result, and to the powers of two from -1/2 to 1/2.
void gelu(Run& values) {
  const auto capped_size = [](Floats x) { return smaller(all(6), size_of(x)); };
  Run logs;
  for (std::size_t i = 0; i < values.size(); ++i) {
    logs[i] = polynomial(capped_size(values[i]), 2.90412496e-5F, -7.32312088e-4F, 7.95374835e-3F, -0.0532050513F,
                         -0.458934867F, -1.15114493F, -0.999999098F);
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Ints twos = rounded(logs[i]);
    const Floats rest = polynomial(logs[i] - as_floats(twos), 1.32764874e-3F, 9.6755467e-3F, 0.0555071328F,
                                   0.240221196F, 0.693146967F, 1.00000007F);
    const auto tail = std::bit_cast<Floats>(std::bit_cast<Ints>(rest) + (twos << 23));
    values[i] = multiply_add(-capped_size(values[i]), tail, larger(all(0), values[i]));
  }
}

void activate(Run& values, Activation activation) {
  constexpr float factor = 2 * std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
  switch (activation) {
    case Activation::relu:
      for (Floats& x : values) x = larger(all(0), x);
      break;
    case Activation::silu:
      times_sigmoid(values, [](Floats x) { return x; });
      break;
    case Activation::gelu:
      gelu(values);
      break;
    case Activation::gelu_tanh:
      times_sigmoid(values, [](Floats x) { return x * multiply_add(x * x, all(0.044715F * factor), all(factor)); });
      break;
  }
}

}  // namespace

Pieces::Pieces(const LayerView& layer, std::int64_t piece_bytes)
    : in_(layer.in),
      out_(layer.out),
      piece_bytes_(piece_bytes),
      bias_(panels() * panel),
      // Prefetching points up to two pieces past the last.
      bytes_(aligned<std::byte>((panels() * slices() + 2) * piece_bytes + 64 * task_rows)) {
  if (layer.bias != nullptr) std::copy_n(layer.bias, out_, bias_.begin());
}

std::byte* Pieces::at(std::int64_t panel_number, std::int64_t slice) const {
  const std::int64_t first = panel_number / task_panels * task_panels;
  const std::int64_t abreast = std::min(task_panels, panels() - first);
  return bytes_.get() + (first * slices() + slice * abreast + panel_number - first) * piece_bytes_;
}

float* Pieces::task_sums() {
  thread_local const auto sums = aligned<float>(task_rows * task_panels * panel);
  return sums.get();
}

void Pieces::begin(float* sums, std::int64_t rows, std::int64_t panel_number) const {
  const auto bias = load<Tile<1>>(&bias_[panel_number * panel]);
  for (std::int64_t row = 0; row < rows; ++row) store_tile<1>(bias, sums + row * panel, 0);
}

void Pieces::finish(const Product& product, std::int64_t first_row, std::int64_t rows, std::int64_t first_panel,
                    std::int64_t last_panel) const {
  const float* sums = task_sums();
  const auto [_, x, y, activation, times, plus] = product;
  const std::int64_t columns = std::min(out_, last_panel * panel) - first_panel * panel;
  Run values;
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::int64_t start = (first_row + row) * out_ + first_panel * panel;
    // Rows of the result are too short for the processor to see the next ones coming.
    for (std::int64_t column = 0; row + 2 < rows && column < columns; column += 16) {
      __builtin_prefetch(y + start + 2 * out_ + column, 1);
      if (times != nullptr) __builtin_prefetch(times + start + 2 * out_ + column);
      if (plus != nullptr) __builtin_prefetch(plus + start + 2 * out_ + column);
    }
    for (std::int64_t i = 0; i < last_panel - first_panel; ++i) {
      values[2 * i] = load(sums + (i * rows + row) * panel);
      values[2 * i + 1] = load(sums + (i * rows + row) * panel + lanes);
    }
    std::fill(values.begin() + 2 * (last_panel - first_panel), values.end(), all(0));
    if (activation) activate(values, *activation);
    for (std::int64_t i = 0, column = 0; column < columns; ++i, column += lanes) {
      Floats value = values[i];
      if (times != nullptr) value *= load_some(times + start + column, columns - column);
      if (plus != nullptr) value += load_some(plus + start + column, columns - column);
      store_some(y + start + column, value, columns - column);
    }
  }
}

void read_piece(const LayerView& layer, std::int64_t panel_number, std::int64_t slice, PieceValues& values) {
  const std::int64_t depth = std::min(slice_depth, layer.in - slice * slice_depth);
  const std::int64_t columns = std::min(panel, layer.out - panel_number * panel);
  if (depth < slice_depth || columns < panel) values.fill(0);
  const float* corner = layer.weight + slice * slice_depth * layer.in_stride + panel_number * panel * layer.out_stride;
  for (std::int64_t k = 0; k < depth; ++k) {
    for (std::int64_t column = 0; column < columns; ++column) {
      values[k * panel + column] = corner[k * layer.in_stride + column * layer.out_stride];
    }
  }
}

}  // namespace evenhand::kernels
