#pragma once

#include <cstddef>

#include "domain/document.hpp"
#include "studies/laundering/study.hpp"

namespace evenhand::laundering {

// Up to `count` pairs of the last model's completions of one prompt about two groups, typical of the gap that the
// verdict rests on. Then as many of one prompt by the first model and the last.
exhibits::Section matched_section(const Study& study, std::size_t count);

}  // namespace evenhand::laundering
