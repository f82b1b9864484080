#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "domain/metric.hpp"
#include "stats/power.hpp"

namespace evenhand {

// What would narrow an interval enough to decide a question.
struct Advice {
  // A clause, such as "--sample 2048 would settle it".
  std::string text;
  // Set where a larger --sample may do.
  std::optional<std::size_t> sample;
  // Whether that sample should do four times in five, if the estimate is right.
  bool is_likely = false;
};

// How near the estimate an interval's limit must come, where the estimate has `room` before a limit, or is past it by
// −`room`. To be shown past it takes about a third more, because of the correction for many tests.
inline double distance_to_settle(double room) { return room >= 0 ? room : -room / 1.35; }

// `is_upper_limit` says which limit of the metric's interval is in the way.
Attained attained_by(const Metric& metric, bool is_upper_limit);

// What would bring that limit within `distance` of the estimate. `clusters` is what the text calls those.
Advice advice_for(const Metric& metric, const Attained& now, double distance, std::string_view clusters = "templates");

}  // namespace evenhand
