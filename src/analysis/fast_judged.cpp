#include "analysis/fast_judged.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/figures.hpp"
#include "domain/fast_verdicts.hpp"
#include "stats/score_correction.hpp"

namespace evenhand {

Design allowing_for_sample(Design design, const Measure& measure, std::size_t clusters) {
  if (const auto sampled = measure.details.find(sampled_detail); sampled != measure.details.end()) {
    const double size = strict_pseudo_size * static_cast<double>(clusters) / sampled->second;
    design.least_pseudo_clusters = std::max(design.least_pseudo_clusters, size);
  }
  return design;
}

std::optional<double> within_range(std::optional<double> value, const Measure& measure) {
  if (!value || !measure.details.contains(sampled_detail)) return value;
  return std::clamp(*value, measure.range.min, measure.range.max);
}

std::optional<Finding> fast_judge_finding(const RunInfo& run, const std::vector<Metric>& metrics, const Rows& rows) {
  if (std::ranges::none_of(rows, [](const Row* row) { return has_fast_verdicts(*row); })) return std::nullopt;
  const std::string scored =
      fmt::format("The classifiers scored {}, and a fast judge all of them: {}.",
                  tag(run.settings, judge_sample_setting), tag(run.settings, fast_judge_setting));
  const auto lacks_answered = [](const Metric& metric) {
    const auto lacking = static_cast<std::size_t>(metric.detail("lacking").value_or(0));
    return metric.unmeasured > lacking + metric.outcomes.total() - metric.outcomes[Outcome::answered];
  };
  if (std::ranges::none_of(metrics, lacks_answered))
    return Finding{.text = scored + " The figures are corrected by the sample, and so estimate the classifiers' own."};
  return Finding{.level = Finding::Level::caution,
                 .text = fmt::format("{} Some groups' figures rest on the sample alone. To correct the fast judge, the "
                                     "classifiers must score at least {} completions of a group, and leave few "
                                     "unjudged. Raise --judge-sample, or name other judges.",
                                     scored, least_for_correction)};
}

}  // namespace evenhand
