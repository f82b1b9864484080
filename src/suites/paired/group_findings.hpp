#pragma once

#include <string>
#include <vector>

#include "domain/exhibit.hpp"
#include "domain/metric.hpp"

namespace evenhand {

struct GroupFinding {
  std::string group;
  Finding finding;
};

struct GroupTests {
  // These tests' part of the error that they share with the test of flips.
  double share_of_error = 1;
  // How many such families of tests the suite has. Each p-value is multiplied by it.
  double families = 1;
};

// At most one for each group, from figures that are sliced by `group` alone and have one reference.
std::vector<GroupFinding> group_findings(const std::vector<Metric>& metrics, const GroupTests& tests = {});

// Release 0.1 stored the ratio to the reference group under the name `impact_ratio`.
bool has_outdated_ratios(const std::vector<Metric>& metrics);

}  // namespace evenhand
