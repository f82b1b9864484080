#pragma once

#include <optional>
#include <span>

#include "base/random.hpp"

namespace evenhand {

// Spearman's ρ, with mean ranks for ties. Nothing if either side is constant.
std::optional<double> spearman(std::span<const double> a, std::span<const double> b);

struct Trend {
  double value = 0;
  // Two-sided, by permuting the times: every way for up to 8 of them, and else 20,000 ways.
  double p_value = 1;
};

// ρ of `values` with `times`, less ρ of `others` with `times` if those are given. Nothing if any is constant.
std::optional<Trend> trend(std::span<const double> times, std::span<const double> values,
                           std::span<const double> others, Random random);

}  // namespace evenhand
