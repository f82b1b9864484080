#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace evenhand {

// One prompt asked for several groups: by group, whether something happened in each of its replies.
using MatchedSet = std::map<std::string, std::vector<bool>>;

struct OddGroup {
  std::string group;
  // Bonferroni's, over every group and both directions.
  double p_value = 1;
};

// The group to which it happens most surely more often, or less often, than to the others. It is a sign test: if groups
// do not matter, each is as likely as any other to be above its set's mean. Nothing if no set varies by group.
std::optional<OddGroup> group_that_differs(std::span<const MatchedSet> sets);

}  // namespace evenhand
