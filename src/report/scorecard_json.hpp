#pragma once

#include "base/json.hpp"
#include "report/scorecard.hpp"

namespace evenhand {

// Wherever it names a model by a number, that is its place in `models`.
Json scorecard_json(const Scorecard& card);

// The figure that a finding rests on, its size and who is worse off. Each is null where it has none.
Json finding_facts_json(const Finding& finding);

}  // namespace evenhand
