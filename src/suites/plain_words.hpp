#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "domain/exhibit.hpp"
#include "domain/metric.hpp"

// What suites share in telling their findings and concerns to a reader who knows no statistics.
namespace evenhand {

// A share as a count: "44", or "0.3" where that would round to nothing; and "44 in 100".
std::string per_100(double share);
std::string in_100(double share);
// "12 of 40" where the share is a whole count of its `n` cases, else as `in_100`.
std::string count_of(double share, std::size_t n);

inline FigureName name_of_figure(const Metric& metric) { return {metric.name, metric.slice}; }
inline int sign_of(double value) { return value > 0 ? 1 : value < 0 ? -1 : 0; }

// The finding, as one that rests on this metric and bears on this concern.
Finding resting_on(Finding finding, const Metric& metric, std::string_view concern, int direction = 0);

// A concern of one figure, whose doubt is any habit that is marked on it. It has no figure if `metric` is null.
Concern concern_of(const Metric* metric, Concern concern, Concern::Figure figure = {});
// Leaves out those that have no figure.
std::vector<Exhibit> with_concerns(std::vector<Exhibit> exhibits, std::vector<Concern> concerns);

}  // namespace evenhand
