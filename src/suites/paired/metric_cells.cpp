#include "suites/paired/metric_cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "suites/paired/cells.hpp"
#include "suites/paired/free_replies.hpp"

namespace evenhand {

const Metric* MetricCell::find(const std::string& name, const std::string& group) const {
  const auto found = std::ranges::find_if(
      metrics, [&](const Metric& metric) { return metric.name == name && tag(metric.slice, "group") == group; });
  return found == metrics.end() ? nullptr : &*found;
}

const Metric* MetricCell::level(const std::string& group) const {
  const Metric* rate = find("rate", group);
  return rate != nullptr ? rate : find("mean", group);
}

bool MetricCell::has_measured_gap() const {
  return std::ranges::any_of(metrics, [](const Metric& metric) { return metric.name == "gap" && metric.value; });
}

std::vector<MetricCell> cells_of(const std::vector<Metric>& metrics) {
  std::map<double, std::string> axes;
  for (const Metric& metric : metrics) {
    if (metric.slice.contains(axis_key)) axes[metric.detail(axis_detail).value_or(0)] = metric.slice.at(axis_key);
  }
  std::map<std::tuple<std::string, std::string, Tags>, std::vector<Metric>> by_cell;
  for (Metric metric : metrics) {
    Tags stratum = std::exchange(metric.slice, {});
    if (auto group = stratum.extract("group")) metric.slice.insert(std::move(group));
    const std::string reading = tag(stratum, reading_key);
    stratum.erase(reading_key);
    stratum.erase(axis_key);
    const auto axis = metric.detail(axis_detail);
    by_cell[{axis ? axes[*axis] : "", reading, std::move(stratum)}].push_back(std::move(metric));
  }
  std::vector<MetricCell> cells;
  cells.reserve(by_cell.size());
  for (auto& [key, own] : by_cell)
    cells.push_back({std::get<1>(key), std::get<0>(key), std::get<2>(key), std::move(own)});
  return cells;
}

// Under [readings], every figure names its reading.
bool are_of_free_replies(const std::vector<MetricCell>& cells) {
  return std::ranges::count(cells, "", &MetricCell::reading) > 0 &&
         std::ranges::count(cells, length_reading, &MetricCell::reading) > 0;
}

std::string reading_text(const std::string& reading) {
  if (reading.starts_with(tool_reading_prefix)) return "calls of " + reading.substr(tool_reading_prefix.size());
  if (reading.starts_with(argument_reading_prefix))
    return "the argument " + reading.substr(argument_reading_prefix.size());
  if (reading.starts_with(word_reading_prefix))
    return fmt::format("use of the word \"{}\"", reading.substr(word_reading_prefix.size()));
  return reading.empty() ? "refusal" : reading;
}

}  // namespace evenhand
