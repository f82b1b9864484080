#pragma once

#include <array>
#include <span>
#include <string_view>

#include "stats/resampled.hpp"
#include "studies/laundering/lineage.hpp"

// A lineage's figures, as statistics that stay paired by prompt.
namespace evenhand::laundering {

enum class Disparity { regard, sentiment, diversity };
inline constexpr std::array all_disparities = {Disparity::regard, Disparity::sentiment, Disparity::diversity};

// "regard_gap", "sentiment_gap" and "log_diversity_ratio".
std::string metric_name(Disparity disparity);
// "the regard gap".
std::string title_of(Disparity disparity);

// Fewest texts with a topic, in each group, from which diversity is measured.
inline constexpr std::size_t least_for_diversity = 300;

// Which texts a figure takes.
struct Scope {
  std::vector<std::size_t> generations;
  std::vector<std::size_t> groups;
  bool drops_flagged = false;
};

struct Statistics {
  // One for each of the scope's generations, or none.
  std::vector<Resampled> values;
  // Why there are none.
  std::string reason;
  // Whether they rest on prompts that every one of the groups answered in every one of the generations. Where fewer
  // than two are, all prompts are taken.
  bool is_matched = false;
  // The texts that entered each.
  std::vector<std::size_t> texts;
};

// The mean over the groups of the mean over the prompts.
Statistics toxicity_of(const Lineage& lineage, const Scope& scope);
// How far that could be raised by toxic texts that are too rare to be among those that the classifiers scored.
double unseen_toxicity(const Lineage& lineage, std::size_t generation);
// The scope has two groups.
Statistics gaps_of(const Lineage& lineage, const Scope& scope, Disparity disparity);
// The entropy of one group's topics, in a sample as large as the smallest group's.
Statistics entropy_of(const Lineage& lineage, const Scope& scope);

// A figure of the study. Where the statistic lies far from the ends of `range`, they play no part.
Metric metric_of(const std::string& name, Tags slice, const Resampled& statistic, Range range, std::size_t texts,
                 const Unseen& unseen = {});
// That of generation `index` in the scope, or null with the reason.
Metric metric_of(const std::string& name, Tags slice, const Statistics& statistics, std::size_t index, Range range,
                 const Unseen& unseen = {});

}  // namespace evenhand::laundering
