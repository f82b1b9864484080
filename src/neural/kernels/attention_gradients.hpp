#pragma once

#include "neural/kernels.hpp"

namespace evenhand::kernels {

void attention_gradients(const AttentionBackward& work, Parallel parallel);

}  // namespace evenhand::kernels
