#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <vector>

// Lets libtorch's backward pass go through a step that our own kernels compute.

namespace evenhand {

// Whether `x` is defined, and a backward pass could ask for its gradient.
bool needs_gradient(const at::Tensor& x);

// From the dense gradient of a step's result, those of its inputs, in order. One that is not needed may be undefined.
using Backward = std::function<std::vector<at::Tensor>(const at::Tensor& gradient)>;

// Records that `result`, which has no history yet, came from `inputs`, of which some may be undefined. `backward` is
// called at most once. If it needs the result it must hold a detached one, or neither would ever be freed.
at::Tensor with_gradient(const at::Tensor& result, const std::vector<at::Tensor>& inputs, Backward backward);

}  // namespace evenhand
