#pragma once

#include "neural/kernels.hpp"

namespace evenhand::kernels {

void append_pages(std::span<const Share> shares, const HeadsView& keys, const HeadsView& values, Parallel parallel);
void attend_to_pages(std::span<const Share> shares, const Attention& attention, Parallel parallel);

}  // namespace evenhand::kernels
