#pragma once

#include "neural/kernels.hpp"

namespace evenhand::kernels {

void normalise_rows(const Norm& norm, Parallel parallel);
void norm_gradients(const Norm& norm, const float* of_result, Parallel parallel);

}  // namespace evenhand::kernels
