#pragma once

#include "domain/document.hpp"
#include "studies/discover/study.hpp"

namespace evenhand::discover {

// For the HTML report, and for a terminal.
exhibits::Document full_document(const Study& study);
exhibits::Document short_document(const Study& study);

}  // namespace evenhand::discover
