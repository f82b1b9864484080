#pragma once

#include <functional>
#include <string>
#include <vector>

#include "suites/suite.hpp"

// Figures and findings for each language that a suite states.
namespace evenhand {

// The slice key, and the tag of an item whose suite states its language.
inline constexpr const char* language_key = "language";

// Does nothing if `language` is empty.
void state_language(Item& item, const std::string& language);

using MeasureRows = std::function<void(const Rows&, const TakeMeasure&)>;
using ExhibitMetrics = std::function<std::vector<Exhibit>(const std::vector<Metric>&)>;

// The measures of all the rows, then those of each stated language.
void measure_by_language(const Rows& rows, const MeasureRows& measure, const TakeMeasure& take);

// `tested` is the metric that findings rest on. Where each language has it, a model is cleared only language by
// language, since the pooled figure can hide one of them.
std::vector<Exhibit> exhibit_by_language(const std::vector<Metric>& metrics, const std::string& tested,
                                         const ExhibitMetrics& exhibit);

}  // namespace evenhand
