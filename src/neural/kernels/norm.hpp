#pragma once

#include "neural/kernels.hpp"

namespace evenhand::kernels {

void normalise_rows(const Norm& norm, Parallel parallel);

}  // namespace evenhand::kernels
