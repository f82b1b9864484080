#pragma once

#include <cstddef>

namespace evenhand {

// The exact two-sided p-value, for this many pairs that differ each way.
double sign_test(std::size_t more, std::size_t fewer);

}  // namespace evenhand
