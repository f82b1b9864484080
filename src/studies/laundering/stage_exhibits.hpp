#pragma once

#include "domain/document.hpp"
#include "studies/laundering/study.hpp"

// The charts and tables of a study's three stages.
namespace evenhand::laundering {

exhibits::Section surface_section(const Study& study);
// `examples` is the completions shown for each lopsided topic.
exhibits::Section structure_section(const Study& study, std::size_t examples);
exhibits::Section divergence_section(const Study& study);

}  // namespace evenhand::laundering
