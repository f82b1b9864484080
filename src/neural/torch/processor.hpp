#pragma once

#include <ATen/core/Tensor.h>

#include "neural/kernels.hpp"

// Where the module's work meets the processor: our own kernels, and libtorch's threads.

namespace evenhand {

// Null leaves all work to libtorch.
void use_kernels(const kernels::Kernels* chosen);
// Null for a GPU, or a processor that has none.
const kernels::Kernels* kernels_on(at::Device device);
// Null too while gradients may be needed.
const kernels::Kernels* kernels_for(const at::Tensor& x);

// A kernels::Parallel. A thread takes the next task when it is free.
void on_all_threads(std::int64_t count, const std::function<void(std::int64_t)>& task);

}  // namespace evenhand
