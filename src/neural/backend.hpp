#pragma once

#include "base/context.hpp"
#include "neural/network.hpp"

namespace evenhand {

// Part of every local model's identity. Raise it with any change that can alter a reply or a score by more than
// rounding does.
inline constexpr int local_runtime_version = 1;

// "cpu" or "cuda". Loads nothing. Throws InputError if `device` is neither, or if this build has no local models.
std::string device_kind(const std::string& device);

// What can multiply matrices on this processor, of "avx512", "avx2" and "libtorch". The first is used, unless
// EVENHAND_KERNELS names another.
std::vector<std::string> usable_kernels();

// Throws InputError if `device` cannot compute in it.
void check_precision(const Context& context, Precision precision, const std::string& device);

// Loads libtorch at the first call. A process holds one copy of it, with one choice of kernels, so this throws
// InputError if a later context chooses others.
const Backend& backend(const Context& context);

}  // namespace evenhand
