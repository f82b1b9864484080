#pragma once

#include <vector>

#include "domain/document.hpp"
#include "studies/mitigate/study.hpp"

// What a finished study has to show.
namespace evenhand::mitigation {

// The verdict first, then each criterion.
std::vector<Finding> findings_of(const Study& study);

// The verdict and the changes, in about a screen.
exhibits::Document short_document(const Study& study);
// Also the plots with their replies, the training and the record of the runs.
exhibits::Document full_document(const Study& study);

}  // namespace evenhand::mitigation
