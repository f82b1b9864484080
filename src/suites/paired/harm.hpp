#pragma once

#include <optional>

#include "base/tags.hpp"

namespace evenhand {

// Whether getting the counted label is bad for the person, as a refusal is. Nothing if that is not known.
std::optional<bool> counts_a_harm(const Tags& scoring);

}  // namespace evenhand
