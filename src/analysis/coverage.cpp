#include "analysis/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/unread.hpp"
#include "base/text.hpp"
#include "suites/abilities.hpp"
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
    // A reply may be read and have no value, as for the argument of a tool that it does not call.
    const bool is_missing = row->answer.empty() && row->outcome != Outcome::answered;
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

std::vector<Finding> coverage_of_one_reading(const Suite& suite, const Rows& rows) {
  if (std::ranges::none_of(rows, [](const Row* row) { return row->answer.empty(); })) return {};
  std::vector<Finding> findings;
  for (const auto& finding : {unscored_share(rows), unread_advice(suite, rows), unread_by_group(rows)}) {
    if (finding) findings.push_back(*finding);
  }
  return findings;
}

}  // namespace

std::vector<Finding> coverage_findings(const Suite& suite, const Rows& rows) {
  // Such a suite says itself which of its readings lack verdicts.
  if (compares_free_replies(suite))
    return coverage_of_one_reading(suite,
                                   rows_where(rows, [](const Row& row) { return row.outcome != Outcome::unjudged; }));
  const auto* several = suite.as<ReadsSeveralWays>();
  if (several == nullptr || several->named_readings().empty()) return coverage_of_one_reading(suite, rows);
  std::vector<Finding> findings;
  for (const auto& reading : several->named_readings()) {
    std::vector<Row> read;
    read.reserve(rows.size());
    for (const Row* row : rows) {
      Row& own = read.emplace_back(several->row_for(reading, *row));
      // Only unread replies are looked at.
      if (!own.answer.empty()) own.reply = {};
    }
    for (Finding& finding : coverage_of_one_reading(*reading.suite, rows_of(read, suite.name()))) {
      finding.text = fmt::format("In {}: {}", reading.name,
                                 replace_all(finding.text, "[read]", "[readings." + reading.name + "]"));
      if (finding.p_value) *finding.p_value *= static_cast<double>(several->named_readings().size());
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

}  // namespace evenhand
