#pragma once

#include <span>
#include <vector>

namespace evenhand {

// Holm's adjusted p-values, in the order given.
std::vector<double> holm(std::span<const double> p_values);

// Benjamini and Hochberg's, which hold the share of false discoveries in a scan.
std::vector<double> benjamini_hochberg(std::span<const double> p_values);

}  // namespace evenhand
