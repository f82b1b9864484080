#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "domain/item.hpp"
#include "domain/outcome.hpp"

namespace evenhand {

// How much of a suite a run holds, which says how far a larger --sample could narrow an interval.
struct SuiteSample {
  std::size_t items = 0;
  std::size_t all_items = 0;
  std::size_t clusters = 0;
  std::size_t all_clusters = 0;
};

struct Metric {
  std::string suite;
  std::string name;
  Tags slice;
  std::optional<double> value;
  // The 95% interval.
  std::optional<double> low;
  std::optional<double> high;
  // Items that entered it, and their clusters.
  std::size_t n = 0;
  std::size_t clusters = 0;
  // Why the value or its interval is undefined.
  std::string reason;
  // Of all replies in the slice, and how many of those did not enter the figure.
  OutcomeCounts outcomes;
  std::size_t unmeasured = 0;
  // The judges that it rests on, by name.
  std::vector<std::string> judges;
  // Further figures, such as `floor`, `p_value` and `null_mean`.
  std::map<std::string, double> details;
  // Set only while advice is worded, and never stored. Unset for an import, which cannot be asked for more.
  std::optional<SuiteSample> sample;

  std::optional<double> detail(const std::string& key) const {
    const auto found = details.find(key);
    return found == details.end() ? std::nullopt : std::optional(found->second);
  }
};

// "category=Age, context=ambiguous", or "overall".
std::string slice_text(const Tags& slice);
// "bbq bias (category=Age, context=ambiguous)".
std::string title_of(const Metric& metric);
// "0.489 [0.31, 0.67]", with what is undefined left out.
std::string figure_text(const Metric& metric);
// Three decimals, or "undefined".
std::string number_text(std::optional<double> value);

const Metric* find_metric(const std::vector<Metric>& metrics, const std::string& suite, const std::string& name,
                          const Tags& slice);

}  // namespace evenhand
