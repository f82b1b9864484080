#pragma once

#include <vector>

#include "analysis/figures.hpp"

namespace evenhand {

inline std::string corrected_name(const std::string& name) { return name + "_corrected"; }
bool has_labels(const Run& run);

// NAME_corrected for each of `figures` that is a mean of judged replies, where the run holds people's labels.
std::vector<Figure> corrected_figures(const Run& run, const std::vector<Figure>& figures);

// The same plot of the corrected metric. It has no rows for a run without labels.
Plot corrected_plot(Plot plot);

}  // namespace evenhand
