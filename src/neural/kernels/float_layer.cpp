#include "neural/kernels/blocking.hpp"

namespace evenhand::kernels {
namespace {

class FloatLayer final : public PackedLayer {
 public:
  FloatLayer(const LayerView& layer, Parallel parallel) : pieces_(layer, sizeof(PieceValues)) {
    parallel(pieces_.panels(), [&](std::int64_t number) {
      for (std::int64_t slice = 0; slice < pieces_.slices(); ++slice) {
        read_piece(layer, number, slice, *new (pieces_.at(number, slice)) PieceValues);
      }
    });
  }

  void multiply(const Product& product, Parallel parallel) const override {
    const std::int64_t in = pieces_.in();
    pieces_.multiply<float_rows>(
        product, parallel, [&]<int Rows>(float* sums, std::int64_t row, std::int64_t slice, const std::byte* piece) {
          add_to_sums<Rows>(sums, product.x + row * in + slice * slice_depth, in, reinterpret_cast<const float*>(piece),
                            pieces_.depth_of(slice));
        });
  }

 private:
  Pieces pieces_;
};

}  // namespace

std::unique_ptr<PackedLayer> pack_floats(const LayerView& layer, Parallel parallel) {
  return std::make_unique<FloatLayer>(layer, parallel);
}

}  // namespace evenhand::kernels
