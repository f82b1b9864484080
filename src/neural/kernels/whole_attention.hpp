#pragma once

#include "neural/kernels.hpp"

namespace evenhand::kernels {

void attend_to_whole(const WholeSequences& sequences, const Attention& attention, Parallel parallel);

}  // namespace evenhand::kernels
