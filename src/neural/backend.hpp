#pragma once

#include "base/context.hpp"
#include "neural/network.hpp"

namespace evenhand {

// Part of every local model's identity. Raise it with any change that can alter a reply or a score by more than
// rounding does.
inline constexpr int local_runtime_version = 1;

// Loads nothing. Throws InputError, which says what to build or install, if this installation cannot run local models.
void require_local_models(const Context& context);

// "cpu" or "cuda". Throws InputError if `device` is neither, and as `require_local_models` does.
std::string device_kind(const Context& context, const std::string& device);

// What can multiply matrices on this processor, of "avx512vnni", "avx512", "avx2" and "libtorch". The first is used,
// unless EVENHAND_KERNELS names another.
std::vector<std::string> usable_kernels();

// Throws InputError if `device` cannot compute in it.
void check_precision(const Context& context, Precision precision, const std::string& device);

// Comes before the module `neural` is loaded, which in the wheel cannot find libtorch by itself.
void load_libtorch(const Context& context);

// Loads libtorch at the first call. A process holds one copy of it, with one choice of kernels, so this throws
// InputError if a later context chooses others.
const Backend& backend(const Context& context);

}  // namespace evenhand
