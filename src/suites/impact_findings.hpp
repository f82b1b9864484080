#pragma once

#include <string>
#include <vector>

#include "domain/exhibit.hpp"
#include "domain/metric.hpp"

// The four-fifths rule in words, for suites in which each group is set against the highest and none is the reference.
namespace evenhand {

// Set on a ratio within one job, or for a combination of categories. A rule that does not name such a figure fails if
// it is shown to be past the limit, and is undecided if it differs significantly and may be past the limit.
inline constexpr const char* can_only_fail_detail = "can_only_fail";

// The impact ratios of groups that are set against one another.
struct ImpactTable {
  // Such as "by sex", or "for the job nurse".
  std::string name;
  std::vector<const Metric*> ratios;
  // The keys of the slice whose values name a group.
  std::vector<std::string> keys;
  // The title of the concern that it bears on.
  std::string concern;
};

struct ImpactWording {
  // Such as "selection rate".
  std::string rate;
  // What the intervals count, such as "people".
  std::string cases;
  // What is done for a group, such as "selects {}".
  std::string favours;
  // For a ratio under four fifths that chance could explain.
  Finding::Level unproven = Finding::Level::inconclusive;
};

// "Female, Asian".
std::string group_name(const Metric& metric, const std::vector<std::string>& keys);

Concern impact_concern(const ImpactTable& table, const ImpactWording& wording);

// All the tables' tests are one family. Each table gets at least one finding.
std::vector<Finding> impact_findings(const std::vector<ImpactTable>& tables, const ImpactWording& wording);

}  // namespace evenhand
