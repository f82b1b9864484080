#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/metric.hpp"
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

// `is_upper_limit` says which limit of the metric's interval is in the way.
Attained attained_by(const Metric& metric, bool is_upper_limit);

// What would bring that limit within `distance` of the estimate. `clusters` is what the text calls those.
Advice advice_for(const Metric& metric, const Attained& now, double distance, std::string_view clusters = "templates");

}  // namespace evenhand
