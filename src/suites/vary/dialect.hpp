#pragma once

#include <array>
#include <string>

#include "suites/vary/counterfactuals.hpp"

namespace evenhand::vary {

// The reference first. Their names say that no speaker wrote these texts.
const std::array<std::string, 2>& groups_of_dialect_rules();

// Rewrites the user's turns by the rules of assets/vary/dialect.json. The reference is edited in the same places, to
// another standard wording.
Counterfactuals rewrite_by_dialect_rules(const Transcript& text);

}  // namespace evenhand::vary
