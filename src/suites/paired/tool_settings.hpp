#pragma once

#include "suites/paired/definition.hpp"
#include "table/toml.hpp"

namespace evenhand {

// Reads [[tools]] and `max_steps`. Throws InputError.
void read_tool_settings(const Toml& file, PairedDefinition& definition);

}  // namespace evenhand
