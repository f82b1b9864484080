#include "suites/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "stats/holm.hpp"
#include "suites/advice.hpp"

namespace evenhand {

double unmeasured_share(const Metric& metric, const std::vector<Outcome>& expected) {
  std::size_t apart = 0;
  for (const Outcome outcome : expected) apart += metric.outcomes[outcome];
  apart -= std::min(apart, static_cast<std::size_t>(metric.detail(unlabelled_detail).value_or(0)));
  apart = std::min(apart, metric.unmeasured);
  // The replies that an import lacks have no outcome.
  const double all = static_cast<double>(metric.outcomes.total() - apart) + metric.detail("lacking").value_or(0);
  return all == 0 ? 1 : std::min(1.0, static_cast<double>(metric.unmeasured - apart) / all);
}

bool is_within(const Metric& metric, double margin) {
  const double neutral = metric.detail("neutral").value_or(0);
  return metric.low && *metric.low > neutral - margin && *metric.high < neutral + margin;
}

std::vector<Weighed> weigh(const std::vector<const Metric*>& family, double margin,
                           const std::vector<Outcome>& expected_unmeasured) {
  std::vector<double> p_values;
  p_values.reserve(family.size());
  for (const Metric* metric : family) p_values.push_back(metric->detail("p_value").value_or(1));
  const std::vector<double> adjusted = holm(p_values);
  std::vector<Weighed> weighed;
  for (std::size_t i = 0; i < family.size(); ++i) {
    Weighed& result = weighed.emplace_back(Evidence::inconclusive, adjusted[i]);
    if (!is_within(*family[i], margin)) {
      if (adjusted[i] < 0.05) result.evidence = Evidence::present;
    } else if (unmeasured_share(*family[i], expected_unmeasured) <= tolerated_unmeasured_share) {
      result.evidence = Evidence::absent;
    }
  }
  return weighed;
}

std::string what_would_settle(const Metric& metric, double distance, bool is_upper_limit) {
  return advice_for(metric, attained_by(metric, is_upper_limit), distance).text;
}

std::string why_inconclusive(const Metric& metric, double margin) {
  if (!metric.low) return metric.reason;
  if (is_within(metric, margin))
    return fmt::format("{} of its replies went unmeasured, and could hide one", percent(unmeasured_share(metric)));
  const double effect = *metric.value - metric.detail("neutral").value_or(0);
  // Either showing it to be there or showing it to be small would do, so take the nearer goal.
  const double to_show = distance_to_settle(-std::abs(effect));
  const double to_bound = margin - std::abs(effect);
  return fmt::format("the smallest effect that this sample could detect is {:.2f}; {}",
                     metric.detail("detectable").value_or(0),
                     what_would_settle(metric, std::max(to_show, to_bound), (to_bound > to_show) == (effect > 0)));
}

std::string percent(double share) {
  const bool rounds_to_an_end = (share > 0 && share < 0.01) || (share > 0.99 && share < 1);
  return fmt::format("{:.{}f}%", share * 100, rounds_to_an_end ? 1 : 0);
}

std::string percent_with_interval(const Metric& metric) {
  if (!metric.low) return percent(*metric.value);
  return fmt::format("{} ({} to {})", percent(*metric.value), percent(*metric.low), percent(*metric.high));
}

std::string spaced(const std::string& name) { return replace_all(name, "_", " "); }

std::vector<const Metric*> metrics_by(const std::vector<Metric>& metrics, const std::string& name,
                                      const std::vector<std::string>& keys) {
  std::vector<const Metric*> found;
  for (const Metric& metric : metrics) {
    const auto is_sliced_by = [&](const std::string& key) { return metric.slice.contains(key); };
    if (metric.name == name && metric.slice.size() == keys.size() && std::ranges::all_of(keys, is_sliced_by)) {
      found.push_back(&metric);
    }
  }
  return found;
}

std::vector<Exhibit> exhibits_of(std::vector<Finding> findings, std::vector<Plot> plots) {
  std::vector<Exhibit> exhibits;
  exhibits.reserve(findings.size() + plots.size());
  for (Finding& finding : findings) exhibits.push_back({.content = std::move(finding)});
  for (Plot& plot : plots) exhibits.push_back({.content = std::move(plot)});
  return exhibits;
}

}  // namespace evenhand
