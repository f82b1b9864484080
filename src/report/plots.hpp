#pragma once

#include <string>
#include <variant>
#include <vector>

#include "domain/document.hpp"
#include "report/layout.hpp"

// A layout's plots as exhibits, which have no examples yet.
namespace evenhand {

using DrawnPlot = std::variant<exhibits::IntervalPlot, exhibits::StackedPlot>;

// `labels` name the runs.
DrawnPlot drawn_plot(const PlotLayout& layout, const std::vector<std::string>& labels);

// Plots for the figures that findings rest on and that the suites' own plots lack, so that each finding has a row.
std::vector<PlotLayout> plots_for_findings(const std::vector<Run>& runs, const Layout& layout);

}  // namespace evenhand
