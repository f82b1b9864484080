#pragma once

#include <optional>

#include "studies/discover/search.hpp"

namespace evenhand::discover {

// The smallest effect in all rows that would have both survived this race and been confirmed, four times in five.
// Nothing if not even the largest would, or if the outcome has no scale and never varied.
std::optional<double> detectable_effect(const Subject& subject, const Halves& halves, const SearchOptions& options,
                                        const SearchResult& result);

}  // namespace evenhand::discover
