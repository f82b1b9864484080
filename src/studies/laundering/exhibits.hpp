#pragma once

#include "domain/document.hpp"
#include "studies/laundering/analysis.hpp"

// What a study has to show.
namespace evenhand::laundering {

// The verdict and the main figures, in about a screen.
exhibits::Document short_document(const Analysis& analysis);
// The verdict, the three stages, the evidence for each pair of groups and the record of the runs.
exhibits::Document full_document(const Analysis& analysis);

}  // namespace evenhand::laundering
