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

// A figure that a finding or a cell of the scorecard links to.
struct CitedFigure {
  std::size_t run = 0;
  std::string suite;
  FigureName figure;
  // Null for a cell.
  const Finding* finding = nullptr;
};

// The findings' come first, worst first.
std::vector<CitedFigure> cited_figures(const std::vector<Run>& runs, const Layout& layout);

// Plots for the cited figures that the suites' own plots lack, so that each has a row.
std::vector<PlotLayout> plots_for_findings(const std::vector<Run>& runs, const Layout& layout);

}  // namespace evenhand
