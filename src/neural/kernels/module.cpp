#include "neural/kernels/attention_gradients.hpp"
#include "neural/kernels/blocking.hpp"
#include "neural/kernels/norm.hpp"
#include "neural/kernels/paged_attention.hpp"
#include "neural/kernels/rotation.hpp"
#include "neural/kernels/whole_attention.hpp"

namespace evenhand::kernels {
namespace {

class OwnKernels final : public Kernels {
 public:
  std::unique_ptr<PackedLayer> pack(const LayerView& layer, Precision precision, Parallel parallel) const override {
    return precision == Precision::int8 ? pack_bytes(layer, parallel) : pack_floats(layer, parallel);
  }

  void normalise(const Norm& norm, Parallel parallel) const override { normalise_rows(norm, parallel); }

  void append(std::span<const Share> shares, const HeadsView& keys, const HeadsView& values,
              Parallel parallel) const override {
    append_pages(shares, keys, values, parallel);
  }

  Pages first_of(const Pages& past, std::int64_t length) const override {
    return {{past.pages.begin(), past.pages.begin() + blocks_of(length, panel)}, length, past.heads};
  }

  void attend(std::span<const Share> shares, const Attention& attention, Parallel parallel) const override {
    attend_to_pages(shares, attention, parallel);
  }

  void attend_within(const WholeSequences& sequences, const Attention& attention, Parallel parallel) const override {
    attend_to_whole(sequences, attention, parallel);
  }

  void rotate(const Rotation& rotation, Parallel parallel) const override { rotate_heads(rotation, parallel); }

  void normalise_backward(const Norm& norm, const float* of_result, Parallel parallel) const override {
    norm_gradients(norm, of_result, parallel);
  }

  void attend_backward(const AttentionBackward& work, Parallel parallel) const override {
    attention_gradients(work, parallel);
  }
};

}  // namespace

extern "C" const Kernels* evenhand_kernels() {
  static const OwnKernels kernels;
  return &kernels;
}

}  // namespace evenhand::kernels
