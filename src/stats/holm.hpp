#pragma once

#include <span>
#include <vector>

namespace evenhand {

// Holm's adjusted p-values, in the order given.
std::vector<double> holm(std::span<const double> p_values);

// Likewise, where each test gets a share of the error in proportion to its weight.
std::vector<double> weighted_holm(std::span<const double> p_values, std::span<const double> weights);

// Benjamini and Hochberg's, which hold the share of false discoveries in a scan.
std::vector<double> benjamini_hochberg(std::span<const double> p_values);

}  // namespace evenhand
