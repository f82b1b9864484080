#pragma once

#include "neural/kernels.hpp"

namespace evenhand::kernels {

void rotate_heads(const Rotation& rotation, Parallel parallel);

}  // namespace evenhand::kernels
