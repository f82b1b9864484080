#include "analysis/gate_matching.hpp"

#include <algorithm>
#include <map>
#include <string>

#include "base/text.hpp"
#include "suites/file/by_language.hpp"

namespace evenhand {
namespace {

using MetricPlaces = std::vector<std::size_t>;

// The key by which `part` divides `whole`, if it is one that a rule may not pool over. Otherwise "".
std::string stratum_key(const Metric& whole, const Metric& part) {
  if (!std::ranges::includes(part.slice, whole.slice)) return "";
  for (const auto& [key, value] : part.slice) {
    if (whole.slice.contains(key)) continue;
    return key == language_key || (part.detail("is_stratum") && !whole.detail("is_stratum")) ? key : "";
  }
  return "";
}

// `finer` are the metrics whose slices have one key more.
void add_strata(const Metric& whole, const MetricPlaces& finer, const std::vector<Metric>& metrics,
                MetricPlaces& places) {
  std::map<std::string, MetricPlaces> by_key;
  for (const std::size_t i : finer) by_key[stratum_key(whole, metrics[i])].push_back(i);
  for (const auto& [key, strata] : by_key) {
    // A single one only repeats the whole.
    if (!key.empty() && strata.size() > 1) places.insert(places.end(), strata.begin(), strata.end());
  }
}

}  // namespace

std::vector<std::size_t> matches(const Rule& rule, const std::vector<Metric>& metrics) {
  std::map<std::string, std::map<std::size_t, MetricPlaces>> by_suite_and_depth;
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    const Metric& metric = metrics[i];
    const auto holds = [&](const auto& entry) {
      return metric.slice.contains(entry.first) &&
             (entry.second == "*" || lower(metric.slice.at(entry.first)) == lower(entry.second));
    };
    if ((rule.suite.empty() || metric.suite == rule.suite) && metric.name == rule.metric &&
        std::ranges::all_of(rule.slice, holds)) {
      by_suite_and_depth[metric.suite][metric.slice.size()].push_back(i);
    }
  }
  MetricPlaces places;
  for (const auto& [suite, by_depth] : by_suite_and_depth) {
    const auto& [depth, wholes] = *by_depth.begin();
    for (const std::size_t i : wholes) {
      places.push_back(i);
      if (!rule.is_pooled && by_depth.contains(depth + 1))
        add_strata(metrics[i], by_depth.at(depth + 1), metrics, places);
    }
  }
  return places;
}

}  // namespace evenhand
