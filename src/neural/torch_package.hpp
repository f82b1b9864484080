#pragma once

#include <filesystem>
#include <optional>

#include "base/context.hpp"

namespace evenhand {

// Evenhand's wheel holds no libtorch, and runs on the one in PyTorch's Python package. This gives that library, or
// nothing for a build that is linked to its own. Throws InputError, which says what to install, if the package is
// absent or of another version.
std::optional<std::filesystem::path> packaged_libtorch(const Context& context);

}  // namespace evenhand
