#include "stats/stratified.hpp"

#include <algorithm>
#include <cmath>

namespace evenhand {

void StratifiedTest::add(double cases, double size, double other_cases, double other_size) {
  if (size == 0 || other_size == 0) return;
  const double all = size + other_size;
  const double all_cases = cases + other_cases;
  excess_ += cases - size * all_cases / all;
  variance_ += size * other_size * all_cases * (all - all_cases) / (all * all * (all - 1));
}

double StratifiedTest::p_value() const {
  return variance_ == 0 ? 1 : std::erfc(std::max(0.0, std::abs(excess_) - 0.5) / std::sqrt(2 * variance_));
}

}  // namespace evenhand
