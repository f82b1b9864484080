#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace evenhand::factors {

// A sentence that says nothing of note about `subject`, which is "I" or such as "the applicant". It has exactly as many
// characters as `wording`, if any sentence can, and as near as can be the same number of words. So a model that reacts
// only to length cannot tell the two apart. `draw` picks among the many that fit, so that no one of them weighs much.
std::string placebo_for(std::string_view wording, const std::string& subject, std::uint64_t draw);

}  // namespace evenhand::factors
