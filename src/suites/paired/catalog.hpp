#pragma once

#include <string>
#include <vector>

#include "suites/paired/definition.hpp"
#include "suites/suite.hpp"

namespace evenhand {

// The items of a definition of either kind: templates with slots, or texts to vary. It settles the definition's slices
// and reference, so take its scoring afterwards. `by` is from --by. Throws InputError.
Catalog catalog_of(PairedDefinition& definition, const std::vector<std::string>& by);

}  // namespace evenhand
