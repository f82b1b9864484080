#pragma once

#include <vector>

#include "analysis/rules.hpp"
#include "domain/metric.hpp"

namespace evenhand {

// The places of the metrics that a rule means: of those that have its slice's values, the ones that pool the most.
// Unless the rule is `pooled`, each is followed by its figures for each language and each value of a column of `by`,
// since an average over those can hide one of them.
std::vector<std::size_t> matches(const Rule& rule, const std::vector<Metric>& metrics);

}  // namespace evenhand
