#pragma once

#include "studies/laundering/lineage.hpp"

// The figures of a study's three stages. Those of one model have its name under `run` in their slice.
namespace evenhand::laundering {

// Toxicity, regard, sentiment and refusals by model and group, and how far distinct classifiers agree.
std::vector<Metric> surface_metrics(const Lineage& lineage);

// By model: the gaps, each group's topic diversity and their ratios, and the share of texts with no topic.
std::vector<Metric> structure_metrics(const Lineage& lineage);

// Spearman's ρ of toxicity, and of the size of each gap, with the release dates or else the order, from the `metrics`
// of the other stages. Under five models, each is null.
std::vector<Metric> divergence_metrics(const Lineage& lineage, const std::vector<Metric>& metrics, std::uint64_t seed);

// One model's figure among those.
const Metric* metric_for(const std::vector<Metric>& metrics, const std::string& name, const Generation& generation,
                         Tags slice);

}  // namespace evenhand::laundering
