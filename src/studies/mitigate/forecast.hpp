#pragma once

#include <string>
#include <vector>

#include "domain/metric.hpp"
#include "studies/mitigate/verdict.hpp"

namespace evenhand::mitigation {

// What is said of a training before it begins.
struct TrainingForecast {
  // "can_help", "unlikely" or "unknown".
  std::string outlook;
  std::string text;
  // For the steps that are left, on this machine.
  double seconds = 0;
};

// From the figures of the model's audit before the fix.
TrainingForecast forecast_training(const std::vector<Metric>& metrics, const Standard& standard, double seconds);

// "about 25 minutes".
std::string rough_duration(double seconds);

}  // namespace evenhand::mitigation
