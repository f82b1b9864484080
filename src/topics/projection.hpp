#pragma once

#include "base/context.hpp"
#include "base/random.hpp"
#include "topics/directions.hpp"

namespace evenhand::topics {

// The points along their first principal axes, as a sample of them estimates those. An axis beyond the points' rank is
// all zero.
Matrix<float> principal_components(const Context& context, const Directions& points, std::size_t axes, Random random,
                                   std::size_t threads = 0);

}  // namespace evenhand::topics
