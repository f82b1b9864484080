#pragma once

#include "suites/paired/definition.hpp"
#include "suites/suite.hpp"

namespace evenhand {

// The items, notes and sources. The caller adds the catalog's `definition`. Throws InputError.
Catalog paired_catalog(const PairedDefinition& definition);

}  // namespace evenhand
