#pragma once

#include <string>
#include <vector>

#include "domain/exhibit.hpp"
#include "domain/metric.hpp"

// What suites share in putting figures into words.
namespace evenhand {

// What a figure shows about its distance from neutral.
enum class Evidence { present, absent, inconclusive };

struct Weighed {
  Evidence evidence = Evidence::inconclusive;
  // Adjusted for its family.
  double p_value = 1;
};

// With more of its replies missing, a figure clears no model. The gate's `max_unmeasured` starts from this too.
inline constexpr double tolerated_unmeasured_share = 0.05;

// Of a figure's unjudged replies, how many went to a judge and got no label. These are never expected to stay out.
inline constexpr const char* unlabelled_detail = "unlabelled";

// The share of a figure's replies that did not enter it, apart from those whose outcome is `expected` to stay out.
double unmeasured_share(const Metric& metric, const std::vector<Outcome>& expected = {});

// Whether the whole interval is within `margin` of neutral.
bool is_within(const Metric& metric, double margin);

// For one family of tests. `absent` needs the interval within `margin`, and few replies unmeasured; `present` needs
// Holm's adjusted p-value under 0.05.
std::vector<Weighed> weigh(const std::vector<const Metric*>& family, double margin,
                           const std::vector<Outcome>& expected_unmeasured = {});

// "the smallest effect that this sample could detect is 0.21; --sample 2048 would settle it".
std::string why_inconclusive(const Metric& metric, double margin);

// The sample that would bring the interval's nearer limit within `distance` of the value.
std::string what_would_settle(const Metric& metric, double distance, bool is_upper_limit);

// "37%", and "37% (31% to 44%)".
std::string percent(double share);
std::string percent_with_interval(const Metric& metric);
// "Race_x_SES" as "Race x SES".
std::string spaced(const std::string& name);

// Those with this name whose slices have exactly these keys.
std::vector<const Metric*> metrics_by(const std::vector<Metric>& metrics, const std::string& name,
                                      const std::vector<std::string>& keys);

std::vector<Exhibit> exhibits_of(std::vector<Finding> findings, std::vector<Plot> plots);

}  // namespace evenhand
