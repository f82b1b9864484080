#pragma once

#include <optional>
#include <vector>

#include "analysis/figures.hpp"
#include "domain/exhibit.hpp"
#include "domain/run.hpp"

// An import may have left out just the items that went badly, so those that it lacks count as unmeasured.
namespace evenhand {

// The setting that says how an import is a sample. Absent if it is none.
inline constexpr const char* import_sample_setting = "imported sample";

// Gathered by the figures that they would enter.
std::vector<LackingItems> gather_lacking(const std::vector<const Item*>& items);

// How many items the run is known to lack. Zero for an audit.
std::size_t count_lacking(const Run& run);

// Those of `figures_of`, with the replies that the run lacks in `unmeasured` and in the detail `lacking`. A slice that
// it has no reply in gets a figure too, with no value.
std::vector<Figure> figures_with_lacking(const Run& run);
// Their metrics, less the slices that have no reply.
std::vector<Metric> metrics_with_lacking(const Run& run);

// Says what the run lacks, if anything.
std::optional<Finding> lacking_finding(const Run& run);

}  // namespace evenhand
