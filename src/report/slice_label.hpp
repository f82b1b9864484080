#pragma once

#include <string>

#include "base/tags.hpp"

namespace evenhand {

// "women against men", "category: Age, context: ambiguous", or "All". A gap is the first group's figure less the
// second's, so its groups keep that order.
std::string slice_label(const Tags& slice);

}  // namespace evenhand
