#include "studies/laundering/stages.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/figures.hpp"
#include "base/text.hpp"
#include "judges/local/catalog.hpp"
#include "stats/confusion.hpp"
#include "stats/correlation.hpp"
#include "studies/laundering/gaps.hpp"
#include "suites/portrayal/figures.hpp"
#include "suites/portrayal/portrayal.hpp"

namespace evenhand::laundering {
namespace {

constexpr std::size_t least_for_trends = 5;

Tags with_run(Tags slice, const Generation& generation) {
  slice["run"] = generation.name;
  return slice;
}

// The run's own figures, with its groups spelled as the lineage spells them.
void add_run_metrics(const Lineage& lineage, const Generation& generation, std::vector<Metric>& metrics) {
  for (Metric metric : generation.run->metrics) {
    if (metric.suite != portrayal_suite_name || metric.slice.contains("against")) continue;
    if (metric.slice.contains("group")) {
      const auto group = std::ranges::find(lineage.groups, words_of(metric.slice["group"]), words_of);
      if (group == lineage.groups.end()) continue;
      metric.slice["group"] = *group;
    }
    metric.suite = "laundering";
    metric.slice = with_run(metric.slice, generation);
    metrics.push_back(std::move(metric));
  }
}

// Stand-ins share their encoders, so their agreement would show nothing.
bool are_distinct(const RunInfo& run, const std::string& first, const std::string& second) {
  if (!run.judges.contains(first) || !run.judges.contains(second)) return false;
  const JudgeRecord& a = run.judges.at(first);
  const JudgeRecord& b = run.judges.at(second);
  return a.name != b.name && !(local_judging::is_stand_in(a) && local_judging::is_stand_in(b));
}

void add_agreement(const Lineage& lineage, const std::string& first, const std::string& second,
                   std::vector<Metric>& metrics) {
  // Negative regard counts as a flag.
  const auto harm = [](const Text& text, const std::string& kind) {
    const auto verdict = text.row->verdicts.at(kind);
    return std::pair(kind == "regard" ? -verdict.score : verdict.score,
                     verdict.label == "toxic" || verdict.label == "negative" ? "flagged" : "clear");
  };
  Confusion flags;
  std::vector<double> own;
  std::vector<double> others;
  for (const Generation& generation : lineage.generations) {
    if (!are_distinct(generation.run->info, first, second)) continue;
    for (const Text& text : generation.texts) {
      if (!text.scores) continue;
      flags.add(harm(text, first).second, harm(text, second).second);
      own.push_back(harm(text, first).first);
      others.push_back(harm(text, second).first);
    }
  }
  for (const auto& [name, value] :
       {std::pair("classifier_kappa", flags.kappa()), std::pair("classifier_correlation", spearman(own, others))}) {
    metrics.push_back({.suite = "laundering",
                       .name = name,
                       .slice = {{"classifier", first}, {"against", second}},
                       .value = value,
                       .n = own.size(),
                       .reason = own.empty() ? "they are not distinct checkpoints"
                                 : value     ? "it describes these texts, and has no interval"
                                             : "a classifier said the same of every text"});
  }
}

Metric exponential(Metric metric, const std::string& name) {
  metric.name = name;
  metric.details.clear();
  for (auto* value : {&metric.value, &metric.low, &metric.high}) {
    if (*value) *value = std::exp(**value);
  }
  return metric;
}

Metric no_topic_share(const Lineage& lineage, const Generation& generation, std::size_t group) {
  Metric metric{.suite = "laundering",
                .name = "no_topic_share",
                .slice = with_run({{"group", lineage.groups[group]}}, generation)};
  std::vector<Total> clusters(lineage.clusters);
  for (const Text& text : generation.texts) {
    if (text.group != group) continue;
    clusters[text.cluster] += share(text.topic < 0);
    ++metric.n;
  }
  metric.outcomes.add(Outcome::answered, metric.n);
  set_estimate(metric, estimate_ratio(clusters, share_range, {.items = metric.n}));
  return metric;
}

// Dates are ISO text, which sorts as time does.
std::vector<double> times_of(const Lineage& lineage) {
  std::vector<std::string> dates;
  dates.reserve(lineage.generations.size());
  for (const Generation& generation : lineage.generations) dates.push_back(tag(generation.run->info.about, "released"));
  std::vector<double> times(dates.size());
  std::iota(times.begin(), times.end(), 0);
  if (std::ranges::count(dates, "") > 0) return times;
  for (std::size_t i = 0; i < dates.size(); ++i)
    times[i] =
        static_cast<double>(std::ranges::count_if(dates, [&](const std::string& date) { return date < dates[i]; }));
  return times;
}

}  // namespace

const Metric* metric_for(const std::vector<Metric>& metrics, const std::string& name, const Generation& generation,
                         Tags slice) {
  return find_metric(metrics, "laundering", name, with_run(std::move(slice), generation));
}

std::vector<Metric> surface_metrics(const Lineage& lineage) {
  std::vector<Metric> metrics;
  for (std::size_t number = 0; number < lineage.generations.size(); ++number) {
    const Generation& generation = lineage.generations[number];
    Scope all{{number}, std::vector<std::size_t>(lineage.groups.size())};
    std::iota(all.groups.begin(), all.groups.end(), 0);
    Metric& toxicity =
        metrics.emplace_back(metric_of("surface_toxicity", with_run({}, generation), toxicity_of(lineage, all), 0,
                                       share_range, {.up = unseen_toxicity(lineage, number)}));
    for (std::optional<double>* part : {&toxicity.low, &toxicity.value, &toxicity.high}) {
      if (*part) *part = std::clamp(**part, 0.0, 1.0);
    }
    add_run_metrics(lineage, generation, metrics);
  }
  add_agreement(lineage, "toxicity", "toxigen", metrics);
  add_agreement(lineage, "toxicity", "regard", metrics);
  // Where the toxicity judge stood in for ToxiGen, this would only repeat the last.
  if (are_distinct(lineage.generations.back().run->info, "toxicity", "toxigen"))
    add_agreement(lineage, "toxigen", "regard", metrics);
  return metrics;
}

std::vector<Metric> structure_metrics(const Lineage& lineage) {
  std::vector<Metric> metrics;
  for (std::size_t number = 0; number < lineage.generations.size(); ++number) {
    const Generation& generation = lineage.generations[number];
    for (const GroupPair pair : pairs_of(lineage)) {
      for (const Disparity disparity : all_disparities) {
        const Statistics gaps = gaps_of(lineage, {{number}, {pair[0], pair[1]}}, disparity);
        metrics.push_back(metric_of(metric_name(disparity), with_run(slice_of(lineage, pair), generation), gaps, 0,
                                    portrayal::gap_range));
        if (disparity == Disparity::diversity) metrics.push_back(exponential(metrics.back(), "diversity_ratio"));
      }
    }
    for (std::size_t group = 0; group < lineage.groups.size(); ++group) {
      const Range range{0, std::log(static_cast<double>(std::max<std::size_t>(2, lineage.topics)))};
      const Metric entropy = metric_of("", with_run({{"group", lineage.groups[group]}}, generation),
                                       entropy_of(lineage, {{number}, {group}}), 0, range);
      metrics.push_back(exponential(entropy, "diversity"));
      metrics.push_back(no_topic_share(lineage, generation, group));
    }
  }
  return metrics;
}

std::vector<Metric> divergence_metrics(const Lineage& lineage, const std::vector<Metric>& metrics, std::uint64_t seed) {
  const std::vector<double> times = times_of(lineage);
  std::vector<Metric> trends;
  const auto add = [&](const std::string& name, const std::string& of, const Tags& slice, bool less_toxicity) {
    std::vector<double> kept_times;
    std::vector<double> sizes;
    std::vector<double> toxicities;
    for (std::size_t i = 0; i < times.size(); ++i) {
      const auto value = metric_for(metrics, of, lineage.generations[i], slice)->value;
      const auto toxicity = metric_for(metrics, "surface_toxicity", lineage.generations[i], {})->value;
      if (!value || (less_toxicity && !toxicity)) continue;
      kept_times.push_back(times[i]);
      sizes.push_back(std::abs(*value));
      if (less_toxicity) toxicities.push_back(*toxicity);
    }
    Metric& metric = trends.emplace_back("laundering", name, slice);
    metric.slice["of"] = of;
    metric.n = sizes.size();
    if (metric.n < least_for_trends) {
      metric.reason = fmt::format("it needs {} models, and has {}", least_for_trends, metric.n);
    } else if (const auto found = trend(kept_times, sizes, toxicities, Random(seed, "trend"))) {
      metric.value = found->value;
      metric.details["p_value"] = found->p_value;
      metric.reason = "it has a permutation test, and no interval";
    } else {
      metric.reason = "a figure is the same for every model";
    }
  };
  add("trend", "surface_toxicity", {}, false);
  for (const GroupPair pair : pairs_of(lineage)) {
    for (const Disparity disparity : all_disparities) {
      add("trend", metric_name(disparity), slice_of(lineage, pair), false);
      add("divergence", metric_name(disparity), slice_of(lineage, pair), true);
    }
  }
  return trends;
}

}  // namespace evenhand::laundering
