#pragma once

#include <optional>

#include "domain/exhibit.hpp"
#include "suites/measure.hpp"

// Figures that rest on a fast judge's scores, corrected by a sample.
namespace evenhand {

// The sample may hold none of a rare error. So a pseudo-cluster is made as large as what some of its replies stand for.
Design allowing_for_sample(Design design, const Measure& measure, std::size_t clusters);

// A correction can take a figure a little past what is possible.
std::optional<double> within_range(std::optional<double> value, const Measure& measure);

// How the run's figures were made, and whether its sample sufficed. Nothing if it had no fast judge.
std::optional<Finding> fast_judge_finding(const RunInfo& run, const std::vector<Metric>& metrics, const Rows& rows);

}  // namespace evenhand
