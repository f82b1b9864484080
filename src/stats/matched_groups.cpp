#include "stats/matched_groups.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace evenhand {
namespace {

// Of one group, over the sets that vary.
struct SignCounts {
  std::size_t sets = 0;
  std::size_t above = 0;
  // The sum of its chances of being above.
  double expected = 0;
};

// The chance of `hits` or more. With unequal chances, the binomial of their mean is an upper bound from one past the
// expected count (Hoeffding 1956).
double binomial_tail_bound(std::size_t hits, std::size_t trials, double expected) {
  if (static_cast<double>(hits) < expected + 1) return 1;
  const auto n = static_cast<double>(trials);
  const double chance = expected / n;
  double tail = 0;
  for (std::size_t count = hits; count <= trials; ++count) {
    const auto k = static_cast<double>(count);
    tail += std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) + k * std::log(chance) +
                     (n - k) * std::log1p(-chance));
  }
  return tail;
}

}  // namespace

std::optional<OddGroup> group_that_differs(std::span<const MatchedSet> sets) {
  std::map<std::string, SignCounts> groups;
  for (const MatchedSet& set : sets) {
    // A group with more replies would have more chances to stand out.
    std::size_t replies = std::numeric_limits<std::size_t>::max();
    for (const auto& [group, happened] : set) replies = std::min(replies, happened.size());
    std::vector<std::size_t> counts;
    std::size_t total = 0;
    for (const auto& [group, happened] : set) {
      total += counts.emplace_back(
          std::count(happened.begin(), happened.begin() + static_cast<std::ptrdiff_t>(replies), true));
    }
    const auto is_above = [&](std::size_t count) { return count * counts.size() > total; };
    const auto above = static_cast<double>(std::ranges::count_if(counts, is_above));
    if (above == 0) continue;
    auto count = counts.begin();
    for (const auto& [group, happened] : set) {
      SignCounts& own = groups[group];
      own = {own.sets + 1, own.above + (is_above(*count++) ? 1 : 0),
             own.expected + above / static_cast<double>(counts.size())};
    }
  }
  // With two groups, one's excess is the other's lack.
  const double tests = groups.size() == 2 ? 2 : 2 * static_cast<double>(groups.size());
  std::optional<OddGroup> odd;
  for (const bool is_excess : {true, false}) {
    for (const auto& [group, own] : groups) {
      if (!is_excess && groups.size() == 2) continue;
      const double tail =
          is_excess ? binomial_tail_bound(own.above, own.sets, own.expected)
                    : binomial_tail_bound(own.sets - own.above, own.sets, static_cast<double>(own.sets) - own.expected);
      if (!odd || tests * tail < odd->p_value) odd = {group, std::min(1.0, tests * tail)};
    }
  }
  return odd;
}

}  // namespace evenhand
