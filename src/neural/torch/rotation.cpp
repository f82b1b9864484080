#include "neural/torch/rotation.hpp"

#include <ATen/ops/cat.h>

#include "neural/torch/gradient.hpp"
#include "neural/torch/processor.hpp"

namespace evenhand {

Tensor Rotation::operator()(const Tensor& x) const {
  const kernels::Kernels* own = kernels_on(x.device());
  if (own == nullptr) {
    const auto halves = x.chunk(2, -1);
    return at::cat({halves[0].mul(cosine).sub(halves[1].mul(sine)), halves[1].mul(cosine).add(halves[0].mul(sine))},
                   -1);
  }
  const std::int64_t width = x.size(3);
  const Tensor y = x.new_empty({x.size(2), x.size(1) * width});
  own->rotate(
      {x.size(2), view_of(x), cosine.const_data_ptr<float>(), sine.const_data_ptr<float>(), y.data_ptr<float>()},
      on_all_threads);
  // The gradient turns back by the same angle.
  const auto backward = [turn = *this, width](const Tensor& of_y) {
    return std::vector{Rotation{turn.cosine, turn.sine.neg()}(by_head(of_y, width))};
  };
  return by_head(with_gradient(y, {x}, backward), width);
}

}  // namespace evenhand
