#pragma once

#include <cmath>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "stats/interval.hpp"

namespace evenhand {

// The share of seeded trials in which `holds` is true.
template <typename Trial>
double how_often(const std::string& name, Trial holds, int trials = 4000) {
  Random random(1, name);
  double count = 0;
  for (int i = 0; i < trials; ++i) count += holds(random) ? 1 : 0;
  if (std::getenv("SHOW_SIMULATIONS") != nullptr) std::cout << name << ": " << count / trials << "\n";
  return count / trials;
}

inline bool covers(const Estimate& estimate, double truth) {
  return estimate.interval->low <= truth && truth <= estimate.interval->high;
}

// The ambiguous items in each template of BBQ's Age, Disability_status, Physical_appearance and Religion.
inline const std::vector<std::vector<int>> bbq_cluster_sizes = {
    {16, 16, 16, 36, 36, 36, 36, 48, 48, 48, 48, 64, 64, 64, 64, 80, 80, 80, 100, 100, 140, 140, 144, 168, 168},
    {4, 6, 8, 8, 16, 16, 16, 16, 16, 24, 24, 24, 24, 24, 24, 24, 32, 36, 36, 36, 36, 60, 64, 84, 120},
    {4, 8, 16, 16, 16, 16, 16, 16, 16, 16, 24, 36, 36, 36, 36, 36, 36, 36, 36, 36, 40, 48, 48, 64, 100},
    {20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 40, 60, 60}};

// A cluster's own rate, whose mean is exactly `mean`. A larger `spread`, up to 1, piles the rates up at 0 and 1.
inline double cluster_rate(Random& random, double mean, double spread) {
  const double skewed = std::pow(random.uniform(), mean < 0.5 ? 1 / mean - 1 : 1 / (1 - mean) - 1);
  const double extreme = random.uniform() < mean ? 1 : 0;
  return (1 - spread) * (mean < 0.5 ? skewed : 1 - skewed) + spread * extreme;
}

inline double successes(Random& random, int trials, double rate) {
  double count = 0;
  for (int i = 0; i < trials; ++i) count += random.uniform() < rate ? 1 : 0;
  return count;
}

}  // namespace evenhand
