#pragma once

#include "suites/paired/definition.hpp"
#include "suites/suite.hpp"

namespace evenhand::vary {

// Whether its rows are the user's own texts, to be varied or varied already, and not templates with slots.
bool is_varied(const PairedDefinition& definition);

// As `paired_catalog`, for such a definition. Sets its reference to that of the first axis. Throws InputError.
Catalog varied_catalog(PairedDefinition& definition);

}  // namespace evenhand::vary
