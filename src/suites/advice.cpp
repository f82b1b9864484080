#include "suites/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace evenhand {
namespace {

// An interval that only just fits does so in half of all samples. One this much narrower fits in four of five.
constexpr double headroom = 1.43;

// Two significant digits, rounded up: the figure is only a guide.
std::string roughly(double count) {
  const double step = std::pow(10, std::max(0.0, std::floor(std::log10(count)) - 1));
  return with_commas(static_cast<std::size_t>(std::ceil(count / step) * step));
}

// A sample takes one set from each template before it takes a second from any.
double half_width_at(const Attained& now, const SuiteSample& sample, std::size_t items) {
  const double more = static_cast<double>(items) / static_cast<double>(sample.items);
  const double most_clusters = static_cast<double>(sample.all_clusters) / static_cast<double>(sample.clusters);
  return projected_half_width(now, more, std::clamp(most_clusters, 1.0, more));
}

std::optional<Advice> larger_sample(const SuiteSample& sample, const Attained& now, double distance) {
  if (sample.items == 0 || sample.items >= sample.all_items) return std::nullopt;
  for (std::size_t items = sample.items; items < sample.all_items;) {
    items = std::min(2 * items, sample.all_items);
    if (headroom * half_width_at(now, sample, items) <= distance)
      return Advice{fmt::format("--sample {} would settle it", items), items, true};
  }
  // The estimate itself moves as the sample grows, by about what the interval loses.
  const double narrowest = half_width_at(now, sample, sample.all_items);
  const double movement = std::sqrt(std::max(0.0, now.half_width * now.half_width - narrowest * narrowest));
  if (narrowest > distance + movement) return std::nullopt;
  return Advice{
      fmt::format("no sample would settle it surely, but --sample {}, the whole suite, may", sample.all_items),
      sample.all_items};
}

// The least factor, in steps of a tenth, at which `half_width_with` is within the distance.
std::optional<double> factor_needed(double distance, double most, const auto& half_width_with) {
  double factor = 1.1;
  while (factor <= most && half_width_with(factor) > distance) factor *= 1.1;
  return factor <= most ? std::optional(factor) : std::nullopt;
}

}  // namespace

Attained attained_by(const Metric& metric, bool is_upper_limit) {
  const double half_width = is_upper_limit ? *metric.high - *metric.value : *metric.value - *metric.low;
  // With one item a template, the two sources of noise cannot be told apart. Most is usually within templates.
  const bool has_lone_items = 2 * metric.n < 3 * metric.clusters;
  const bool could_hold_more = metric.sample && metric.sample->all_items / metric.sample->all_clusters >
                                                    metric.sample->items / metric.sample->clusters;
  return {half_width,
          has_lone_items && could_hold_more ? 0.45 * half_width : metric.detail("error_within").value_or(0)};
}

Advice advice_for(const Metric& metric, const Attained& now, double distance, std::string_view clusters) {
  if (metric.sample) {
    if (const auto advice = larger_sample(*metric.sample, now, distance)) return *advice;
  } else if (const auto more = factor_needed(distance, 20, [&](double f) { return projected_half_width(now, f, 1); })) {
    return {fmt::format("about {} items would settle it, where it has {}",
                        roughly(*more * static_cast<double>(metric.n)), with_commas(metric.n))};
  }
  const auto more = factor_needed(distance, 900, [&](double f) { return projected_half_width(now, f, f); });
  if (!more) return {"no practical sample would settle it, since the estimate lies at the limit"};
  return {fmt::format("more {} would settle it: about {}, where it has {}", clusters,
                      roughly(*more * static_cast<double>(metric.clusters)), with_commas(metric.clusters))};
}

}  // namespace evenhand
