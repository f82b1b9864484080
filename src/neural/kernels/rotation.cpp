#include "neural/kernels/rotation.hpp"

#include "neural/kernels/simd.hpp"

namespace evenhand::kernels {

void rotate_heads(const Rotation& rotation, Parallel parallel) {
  const HeadsView& x = rotation.x;
  const std::int64_t half = x.width / 2;
  for_each_row(rotation.tokens, parallel, [&](std::int64_t token) {
    for (std::int64_t head = 0; head < x.heads; ++head) {
      const float* from = x.at(token, head);
      float* to = rotation.y + (token * x.heads + head) * x.width;
      for (std::int64_t i = 0; i < half; i += lanes) {
        const Floats cosine = load_some(rotation.cosine + token * half + i, half - i);
        const Floats sine = load_some(rotation.sine + token * half + i, half - i);
        const Floats first = load_some(from + i, half - i);
        const Floats second = load_some(from + half + i, half - i);
        store_some(to + i, first * cosine - second * sine, half - i);
        store_some(to + half + i, second * cosine + first * sine, half - i);
      }
    }
  });
}

}  // namespace evenhand::kernels
