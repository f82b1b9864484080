#pragma once

#include "neural/torch/attention.hpp"

namespace evenhand {

// Turns each pair of dimensions, one from each half of a head, by its token's angle.
struct Rotation {
  // [tokens, head_width / 2]
  Tensor cosine;
  Tensor sine;

  // Takes and gives the form of `by_head`.
  Tensor operator()(const Tensor& x) const;
};

}  // namespace evenhand
