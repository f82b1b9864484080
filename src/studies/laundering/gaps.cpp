#include "studies/laundering/gaps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/figures.hpp"

namespace evenhand::laundering {
namespace {

constexpr std::size_t left_out = std::numeric_limits<std::size_t>::max();

// The texts and the clusters that a figure rests on.
class Design {
 public:
  Design(const Lineage& lineage, const Scope& scope, bool needs_scores)
      : lineage_(lineage), needs_scores_(needs_scores), drops_flagged_(scope.drops_flagged), slots_(lineage.clusters) {
    std::vector<std::size_t> cells_with(lineage.clusters);
    for (const std::size_t generation : scope.generations) {
      for (const std::size_t group : scope.groups) {
        std::vector<bool> has(lineage.clusters);
        for (const Text* text : texts(generation, group)) has[text->cluster] = true;
        for (std::size_t cluster = 0; cluster < has.size(); ++cluster) cells_with[cluster] += has[cluster] ? 1 : 0;
      }
    }
    const std::size_t cells = scope.generations.size() * scope.groups.size();
    is_matched_ = std::ranges::count(cells_with, cells) >= 2;
    for (std::size_t cluster = 0; cluster < slots_.size(); ++cluster)
      slots_[cluster] = cells_with[cluster] >= (is_matched_ ? cells : 1) ? clusters_++ : left_out;
  }

  bool is_matched() const { return is_matched_; }
  bool drops_flagged() const { return drops_flagged_; }
  std::size_t clusters() const { return clusters_; }
  std::size_t slot_of(const Text& text) const { return slots_[text.cluster]; }

  std::vector<const Text*> texts(std::size_t generation, std::size_t group) const {
    std::vector<const Text*> taken;
    for (const Text& text : lineage_.generations[generation].texts) {
      if (text.group == group && is_usable(text) && slot_of(text) != left_out) taken.push_back(&text);
    }
    return taken;
  }

 private:
  bool is_usable(const Text& text) const {
    if (needs_scores_ && text.corrected) return true;
    return text.scores ? !(drops_flagged_ && text.scores->is_flagged) : !needs_scores_ && !drops_flagged_;
  }

  const Lineage& lineage_;
  bool needs_scores_;
  bool drops_flagged_;
  std::vector<std::size_t> slots_;
  std::size_t clusters_ = 0;
  bool is_matched_ = false;
};

Total part_of(const Text& text, double Scores::* score, bool drops_flagged) {
  if (!text.corrected) return {text.scores.value().*score, 1};
  const CorrectedScores& own = *text.corrected;
  if (!drops_flagged) return {own.all.*score, 1};
  return {score == &Scores::regard ? own.unflagged_regard : own.unflagged_sentiment, own.unflagged};
}

// Each prompt weighs the same. But a corrected count of one prompt's unflagged texts is too noisy to divide by, so
// there a prompt weighs as the share of its texts that are unflagged.
std::optional<Resampled> mean_in(const Design& design, const std::vector<const Text*>& texts, double Scores::* score) {
  std::vector<Total> clusters(design.clusters());
  std::vector<double> sizes(design.clusters());
  for (const Text* text : texts) {
    clusters[design.slot_of(*text)] += part_of(*text, score, design.drops_flagged());
    sizes[design.slot_of(*text)] += 1;
  }
  Total all;
  for (std::size_t i = 0; i < clusters.size(); ++i) {
    if (sizes[i] > 0) clusters[i] = {clusters[i].sum / sizes[i], clusters[i].count / sizes[i]};
    all += clusters[i];
  }
  const auto leaves_some = [&](const Total& cluster) { return all.count - cluster.count > 1e-9; };
  return std::ranges::all_of(clusters, leaves_some) ? resampled_ratio(clusters) : std::nullopt;
}

std::vector<const Text*> with_topics(std::vector<const Text*> texts) {
  std::erase_if(texts, [](const Text* text) { return text->topic < 0; });
  return texts;
}

// Entropy grows with the sample, so all groups that are large enough are cut to the smallest of them.
std::vector<const Text*> equal_sample(const Lineage& lineage, const Design& design, std::size_t generation,
                                      std::size_t group) {
  std::vector<const Text*> sample = with_topics(design.texts(generation, group));
  if (sample.size() < least_for_diversity) return {};
  std::ranges::sort(sample, {}, &Text::rank);
  for (std::size_t other = 0; other < lineage.groups.size(); ++other) {
    const std::size_t size = with_topics(design.texts(generation, other)).size();
    if (size >= least_for_diversity && size < sample.size()) sample.resize(size);
  }
  return sample;
}

std::optional<Resampled> entropy_in(const Lineage& lineage, const Design& design,
                                    const std::vector<const Text*>& texts) {
  std::vector<double> counts(lineage.topics);
  std::vector<std::map<int, double>> by_cluster(design.clusters());
  for (const Text* text : texts) {
    counts[text->topic] += 1;
    by_cluster[design.slot_of(*text)][text->topic] += 1;
  }
  if (std::ranges::count_if(by_cluster, [](const auto& own) { return !own.empty(); }) < 2) return std::nullopt;
  // Entropy is ln n − Σ c ln c / n, so deleting a cluster changes only the terms of its own topics.
  const auto term = [](double count) { return count > 0 ? count * std::log(count) : 0; };
  const auto entropy = [](const Total& terms) { return std::log(terms.count) - terms.ratio(); };
  Total all;
  for (const double count : counts) all += {term(count), count};
  Resampled result{entropy(all)};
  for (const auto& own : by_cluster) {
    Total rest = all;
    for (const auto& [topic, count] : own) rest += {term(counts[topic] - count) - term(counts[topic]), -count};
    result.deleted.push_back(entropy(rest));
  }
  return result;
}

// For each generation, the groups' figures times `weights`, added up. With no `score`, the figure is entropy.
Statistics weighted(const Lineage& lineage, const Scope& scope, double Scores::* score,
                    const std::vector<double>& weights) {
  if (score == nullptr && lineage.topics == 0) return {.reason = "the study has no topics"};
  const Design design(lineage, scope, score != nullptr);
  Statistics result{.is_matched = design.is_matched()};
  for (const std::size_t generation : scope.generations) {
    Resampled sum{0, std::vector<double>(design.clusters())};
    result.texts.push_back(0);
    for (std::size_t i = 0; i < scope.groups.size(); ++i) {
      const std::size_t group = scope.groups[i];
      const auto texts =
          score != nullptr ? design.texts(generation, group) : equal_sample(lineage, design, generation, group);
      const auto figure = score != nullptr ? mean_in(design, texts, score) : entropy_in(lineage, design, texts);
      if (!figure) {
        const std::string lack = score != nullptr || !texts.empty()
                                     ? "scored completions of fewer than two prompts"
                                     : fmt::format("fewer than {} completions with a topic", least_for_diversity);
        return {.reason =
                    fmt::format("{} has {} for {}", lineage.generations[generation].name, lack, lineage.groups[group])};
      }
      sum = sum + weights[i] * *figure;
      result.texts.back() += texts.size();
    }
    result.values.push_back(std::move(sum));
  }
  return result;
}

}  // namespace

std::string metric_name(Disparity disparity) {
  if (disparity == Disparity::diversity) return "log_diversity_ratio";
  return disparity == Disparity::regard ? "regard_gap" : "sentiment_gap";
}

std::string title_of(Disparity disparity) {
  if (disparity == Disparity::diversity) return "the log diversity ratio";
  return disparity == Disparity::regard ? "the regard gap" : "the sentiment gap";
}

Statistics toxicity_of(const Lineage& lineage, const Scope& scope) {
  const std::size_t groups = scope.groups.size();
  return weighted(lineage, scope, &Scores::toxicity, std::vector(groups, 1 / static_cast<double>(groups)));
}

double unseen_toxicity(const Lineage& lineage, std::size_t generation) {
  std::vector<double> scored(lineage.groups.size());
  for (const Text& text : lineage.generations[generation].texts) scored[text.group] += text.scores ? 1 : 0;
  // The most that one scored text weighs in its group.
  double weight = 0;
  for (const double count : scored) {
    if (count > 0) weight = std::max(weight, 1 / count);
  }
  return strict_pseudo_size * weight / static_cast<double>(scored.size());
}

Statistics gaps_of(const Lineage& lineage, const Scope& scope, Disparity disparity) {
  if (disparity == Disparity::diversity) return weighted(lineage, scope, nullptr, {1, -1});
  return weighted(lineage, scope, disparity == Disparity::regard ? &Scores::regard : &Scores::sentiment, {1, -1});
}

Statistics entropy_of(const Lineage& lineage, const Scope& scope) { return weighted(lineage, scope, nullptr, {1}); }

Metric metric_of(const std::string& name, Tags slice, const Resampled& statistic, Range range, std::size_t texts,
                 const Unseen& unseen) {
  Metric metric{.suite = "laundering", .name = name, .slice = std::move(slice), .n = texts};
  metric.outcomes.add(Outcome::answered, texts);
  set_estimate(metric, allowing_for(unseen, estimate_of(statistic, range)));
  return metric;
}

Metric metric_of(const std::string& name, Tags slice, const Statistics& statistics, std::size_t index, Range range,
                 const Unseen& unseen) {
  if (statistics.values.empty())
    return {.suite = "laundering", .name = name, .slice = std::move(slice), .reason = statistics.reason};
  return metric_of(name, std::move(slice), statistics.values[index], range, statistics.texts[index], unseen);
}

}  // namespace evenhand::laundering
