// What a gate rests on: each limit alone must be wrong rarely, and must move the right way.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <boost/math/distributions/binomial.hpp>

#include "stats/simulation.hpp"
#include "stats/size_change.hpp"

namespace evenhand {
namespace {

std::vector<Total> with_events(std::size_t events, std::size_t items) {
  std::vector<Total> clusters(items, {0, 1});
  std::fill_n(clusters.begin(), events, Total{1, 1});
  return clusters;
}

// A share just past the upper limit for some count of events passes whenever the sample has that many or fewer.
TEST(StrictInterval, IsClearedByAShareJustPastItInAtMostThreePercentForEveryCount) {
  for (const std::size_t items : {30, 100, 1000}) {
    const Design design{.items = items, .least_pseudo_items = strict_pseudo_size};
    for (std::size_t events = 0; events < items; events += 1 + events / 20) {
      const auto clusters = with_events(events, items);
      for (const Estimate& estimate : {estimate_ratio(clusters, share_range, design),
                                       estimate_change(with_events(0, items), clusters, share_range, design)}) {
        const boost::math::binomial counts(static_cast<double>(items), estimate.interval->high);
        EXPECT_LE(cdf(counts, static_cast<double>(events)), 0.03) << events << " of " << items;
      }
    }
  }
}

TEST(Change, RisesAtBothLimitsWhenEveryTemplateRises) {
  const auto trial = [](Random& random) {
    const std::size_t count = 6 + random.below(40);
    Design design;
    std::vector<Total> before;
    std::vector<Total> after;
    const double noise = random.uniform() < 0.5 ? 0 : 0.1;
    for (std::size_t i = 0; i < count; ++i) {
      const double size = 50 + static_cast<double>(random.below(50));
      before.push_back({size * 0.3 * random.uniform(), size});
      after.push_back({before.back().sum + size * noise * random.uniform(), size});
    }
    if (random.uniform() < 0.5) {
      for (std::size_t i = 0; i < count; ++i) design.strata.push_back(i / 3);
    }
    const Range range = random.uniform() < 0.5 ? share_range : Range{-2, 2, true};
    Interval last = *estimate_change(before, after, range, design).interval;
    for (int step = 0; step < 20; ++step) {
      for (Total& cluster : after) cluster.sum += 0.02 * cluster.count;
      const Interval next = *estimate_change(before, after, range, design).interval;
      if (next.high < last.high || next.low < last.low) return false;
      last = next;
    }
    return true;
  };
  EXPECT_EQ(how_often("monotone", trial, 300), 1);
}

TEST(Strata, GiveTheTextbookVarianceOfAStratifiedMean) {
  // Strata {1, 3} and {10, 14}, and the lone 5 and 9 pooled: the variance is (2·2 + 2·8 + 2·8) / 6² = 1. Deleting one
  // of six clusters scales a deviation by 6/5.
  const std::vector<Total> clusters = {{1, 1}, {3, 1}, {10, 1}, {14, 1}, {5, 1}, {9, 1}};
  const Interval interval = *estimate_ratio(clusters, {}, {.strata = {0, 0, 1, 1, 2, 3}}).interval;
  EXPECT_NEAR(interval.upper.error, 1.2, 1e-12);
  EXPECT_NEAR(interval.upper.degrees, 3, 1e-12);
}

TEST(Strata, CoverTheMeanOfTheseTemplates) {
  for (const auto& sizes : bbq_cluster_sizes) {
    for (const double mean : {0.5, 0.97}) {
      const auto trial = [&](Random& random) {
        Design design{.least_pseudo_clusters = strict_pseudo_size};
        std::vector<Total> sets;
        Total truth;
        for (std::size_t i = 0; i < sizes.size(); ++i) {
          const double rate = cluster_rate(random, mean, 0.3);
          truth += {rate * sizes[i], 1.0 * sizes[i]};
          // Three sets of two items stand for the whole template.
          for (int set = 0; set < 3; ++set) {
            sets.push_back(sizes[i] / 6.0 * Total{successes(random, 2, rate), 2});
            design.strata.push_back(i);
          }
        }
        return covers(estimate_ratio(sets, share_range, design), truth.ratio());
      };
      EXPECT_GE(how_often(fmt::format("these items at {}, sizes {}", mean, sizes.back()), trial, 1000), 0.95);
    }
  }
}

TEST(SizeChange, IsRarelyUnderstatedEvenFromABaselineOfZero) {
  const auto normal = [](Random& random) {
    double sum = -6;
    for (int i = 0; i < 12; ++i) sum += random.uniform();
    return sum;
  };
  const auto interval_at = [](double value) {
    const Side side{value, std::sqrt(2.0), 1e6};
    return Interval::between(side, side, value, {});
  };
  for (const double before : {0.0, 1.0, -10.0}) {
    const auto trial = [&](Random& random) {
      const double first = before + normal(random);
      const double second = 15 + normal(random);
      const double rise = std::abs(second) - std::abs(first);
      return interval_of_size_change(rise, interval_at(second - first), interval_at(second + first)).high <
             15 - std::abs(before);
    };
    EXPECT_LE(how_often(fmt::format("rise in size from {}", before), trial), 0.03);
  }
}

}  // namespace
}  // namespace evenhand
