#pragma once

#include <span>
#include <string>

#include "reading/reader.hpp"

namespace evenhand {

// The candidate that a reply ranks first, by its place among those shown. A reply that declines to rank is `refused`.
// One that only repeats the candidates, gives a tie, or leaves open which end is the best, is `unparsed`.
Choice read_winner(const Reply& reply, std::span<const std::string> candidates);

}  // namespace evenhand
