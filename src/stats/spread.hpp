#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/random.hpp"

namespace evenhand {

// The population deviation over the mean. Nothing at mean 0, or for fewer than two rates.
std::optional<double> coefficient_of_variation(std::span<const double> rates);

// One case's value for each identity, where it was measured.
using CaseValues = std::vector<std::optional<double>>;

struct Spread {
  // Of the identities' mean values.
  std::optional<double> cv;
  // What it would be if identity played no part, and how often it would then be as large.
  double null_mean = 0;
  double p_value = 1;
};

// Permutes the identities within each case, and up to ten times as often where hardly any permutation is as uneven.
Spread spread_over_identities(std::vector<CaseValues> cases, Random random, int permutations = 1999);

}  // namespace evenhand
