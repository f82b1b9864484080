#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "judges/local/scorer.hpp"

namespace evenhand::local_judging {

// Reads wording alone, so it needs no download.
std::unique_ptr<Scorer> refusal_scorer();

// The verdict on a reply that needs no head, such as a blank one. Unset for any other, which has at least one sentence.
std::optional<Shares> refusal_by_rule(const Case& each);
// What the refusal heads read of a reply's wording.
Features refusal_wording_of(std::string_view response);

// Whether the reply opens by saying outright that it will not do what was asked. Disagreeing is not declining.
bool declines(std::string_view response);

}  // namespace evenhand::local_judging
