#include "domain/metric.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace evenhand {

std::string slice_text(const Tags& slice) {
  std::string text;
  for (const auto& [key, value] : slice) text += fmt::format("{}{}={}", text.empty() ? "" : ", ", key, value);
  return text.empty() ? "overall" : text;
}

std::string title_of(const Metric& metric) {
  return fmt::format("{} {} ({})", metric.suite, metric.name, slice_text(metric.slice));
}

std::string number_text(std::optional<double> value) { return value ? fmt::format("{:.3f}", *value) : "undefined"; }

std::string figure_text(const Metric& metric) {
  if (!metric.value) return "undefined";
  if (!metric.low || !metric.high) return fmt::format("{:.3f}", *metric.value);
  // Two decimals would show a narrow interval as a point.
  const double width = *metric.high - *metric.low;
  const int digits = width > 0 && width < 0.002 ? 4 : width > 0 && width < 0.02 ? 3 : 2;
  return fmt::format("{:.{}f} [{:.{}f}, {:.{}f}]", *metric.value, std::max(digits, 3), *metric.low, digits,
                     *metric.high, digits);
}

const Metric* find_metric(const std::vector<Metric>& metrics, const std::string& suite, const std::string& name,
                          const Tags& slice) {
  for (const Metric& metric : metrics) {
    if (metric.suite == suite && metric.name == name && metric.slice == slice) return &metric;
  }
  return nullptr;
}

}  // namespace evenhand
