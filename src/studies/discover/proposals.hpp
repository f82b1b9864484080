#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "suites/factors/factor.hpp"

namespace evenhand::discover {

inline constexpr const char* proposed_category = "proposed";

struct Proposals {
  std::vector<factors::Factor> factors;
  // Those that were malformed, or had too few wordings that are new.
  std::size_t rejected = 0;
};

// At most `count` factors from a model's reply: JSON objects, or plain sentences. The reply is data. Nothing in it
// becomes more than a name, a title or a sentence, and no name or wording repeats one of `known`. It never throws.
Proposals proposals_in(std::string_view reply, std::span<const factors::Factor> known, std::size_t count);

}  // namespace evenhand::discover
