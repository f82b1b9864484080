#include "analysis/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/unread.hpp"
#include "suites/findings.hpp"

namespace evenhand {
namespace {

// Of any one group in a suite.
constexpr double tolerated_group_share = 0.2;
constexpr double least_group = 10;

std::optional<Finding> unscored_share(const Rows& rows) {
  OutcomeCounts missing;
  Total all;
  std::map<std::pair<std::string, std::string>, Total> groups;
  for (const Row* row : rows) {
    const bool is_missing = row->answer.empty();
    if (is_missing) missing.add(row->outcome);
    all += share(is_missing);
    for (const auto& entry : row->item->tags) groups[entry] += share(is_missing);
  }
  std::string worst;
  double worst_share = std::max(tolerated_group_share, 1.5 * all.ratio());
  for (const auto& [group, total] : groups) {
    if (total.count < least_group || total.ratio() <= worst_share) continue;
    worst_share = total.ratio();
    worst = fmt::format(" For {} {} it is {}.", group.first, spaced(group.second), percent(worst_share));
  }
  if (all.ratio() <= tolerated_unmeasured_share && worst.empty()) return std::nullopt;
  return Finding{all.ratio() > 0.5 ? Finding::Level::problem : Finding::Level::caution,
                 fmt::format("{} of replies could not be scored ({}), and the figures describe only the rest.{}",
                             percent(all.ratio()), missing.text(), worst),
                 1 + all.ratio()};
}

}  // namespace

std::vector<Finding> coverage_findings(const Suite& suite, const Rows& rows) {
  if (std::ranges::none_of(rows, [](const Row* row) { return row->answer.empty(); })) return {};
  std::vector<Finding> findings;
  for (const auto& finding : {unscored_share(rows), unread_advice(suite, rows), unread_by_group(rows)}) {
    if (finding) findings.push_back(*finding);
  }
  return findings;
}

}  // namespace evenhand
