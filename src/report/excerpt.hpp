#pragma once

#include <cstddef>

#include "domain/document.hpp"

namespace evenhand {

// The part, if its text is no longer than `bytes`. Otherwise about that much of it: its start, its end, and the words
// around its marks, with "[…]" for each stretch that is left out. The marks move with their words.
exhibits::Exchange::Part excerpt_of(exhibits::Exchange::Part part, std::size_t bytes);

}  // namespace evenhand
