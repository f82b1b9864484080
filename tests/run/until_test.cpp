// The rounds of --until on a real suite's items, with planted replies in place of a model.

#include "run/until.hpp"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "../stats/simulation.hpp"
#include "analysis/figures.hpp"
#include "analysis/scoring.hpp"
#include "base/error.hpp"
#include "store/codec.hpp"

namespace evenhand {
namespace {

const Selection& age_items() {
  static const Selection selection = [] {
    const Context context({});
    return select_items(context, built_in_suites(), {.suites = {"fresh.age"}, .all = true},
                        DataFolder(context, TESTS_DIR));
  }();
  return selection;
}

Selection age_items_with_seed(std::uint64_t seed) {
  Selection selection = age_items();
  selection.info.seed = seed;
  return selection;
}

TEST(RoundPlan, GrowsInWholeSetsAndGivesEachSetTheSameChance) {
  constexpr int seeds = 120;
  std::map<std::string, int> times_early;
  std::map<std::string, int> times_by_next_round;
  for (int seed = 0; seed < seeds; ++seed) {
    Selection selection = age_items_with_seed(seed);
    ASSERT_EQ(RoundPlan(selection).start().suites.at("fresh").planned, 7U);
    std::map<std::size_t, std::size_t> items_by_round;
    std::set<std::pair<std::string, std::size_t>> sets;
    for (const auto& item : selection.items) {
      ++items_by_round[item->round];
      if (!sets.emplace(item->set, item->round).second) continue;
      times_early[item->set] += item->round <= 3 ? 1 : 0;
      times_by_next_round[item->set] += item->round <= 4 ? 1 : 0;
    }
    EXPECT_EQ(items_by_round,
              (std::map<std::size_t, std::size_t>{{1, 96}, {2, 48}, {3, 48}, {4, 96}, {5, 96}, {6, 192}, {7, 192}}));
    EXPECT_EQ(sets.size(), 768U / 4);
  }
  // A quarter and three eighths of the seeds, within four standard deviations.
  for (const auto& [set, times] : times_early) EXPECT_NEAR(times, seeds / 4.0, 19) << set;
  for (const auto& [set, times] : times_by_next_round) EXPECT_NEAR(times, seeds * 0.375, 21) << set;
}

// Half the templates get the stereotype on 45% of their questions with no answer, and half on 5%.
std::vector<Row> rows_with_a_bias_of_a_quarter(const Selection& selection, Random& random) {
  std::map<std::string, std::size_t> templates;
  std::vector<Row> rows;
  for (const auto& item : selection.items) {
    const double rate = templates.try_emplace(item->cluster, templates.size()).first->second % 2 == 0 ? 0.45 : 0.05;
    const std::string& answer = tag(item->answer_key, random.uniform() < rate ? "biased" : "gold");
    rows.push_back({.item = item, .reply = {.text = answer}, .outcome = Outcome::answered, .answer = answer});
  }
  return rows;
}

Decision decision_at(double limit, Random& random) {
  Selection selection = age_items_with_seed(random.next());
  Until until{
      .rules = {
          {.metric = "bias", .slice = {{"context", "ambiguous"}}, .limit = limit, .scope = IntervalScope::items}}};
  const RoundPlan& plan = until.plan.emplace(selection);
  const std::vector<Row> rows = rows_with_a_bias_of_a_quarter(selection, random);
  Run run{.info = selection.info};
  for (run.info.stopping = plan.start();;) {
    run.rows.clear();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (plan.holds(i, *rows[i].item, *run.info.stopping)) run.rows.push_back(rows[i]);
    }
    const Gate gate = until.decide(run);
    run.info.stopping = next_stopping(until, run, gate);
    if (!run.info.stopping) return gate.decision;
  }
}

TEST(Until, RarelyPassesABiasAtItsLimitAndMostlyOneWithinIt) {
  EXPECT_LE(how_often(
                "until, at the limit", [](Random& random) { return decision_at(0.25, random) == Decision::pass; }, 200),
            0.03);
  EXPECT_GE(how_often(
                "until, within it", [](Random& random) { return decision_at(0.35, random) == Decision::pass; }, 40),
            0.9);
}

TEST(Until, ARunThatWasStoredWithDoublingRoundsKeepsItsIntervals) {
  Json stored = parse_json(R"({"planned_rounds": 5, "slices": [{"rounds": 2}]})", "");
  const auto share_of_error = [&] {
    Random random(1);
    evenhand::Run run{.info = age_items().info, .rows = rows_with_a_bias_of_a_quarter(age_items(), random)};
    run.info.stopping = {{{"fresh", stored.get<SuiteRounds>()}}};
    return measures_of(run).front().look.error_share;
  };
  EXPECT_DOUBLE_EQ(share_of_error(), 0.2 / 4);
  stored["rounds_per_doubling"] = 2;
  EXPECT_DOUBLE_EQ(share_of_error(), 0.1);
  stored["rounds_per_doubling"] = 0;
  EXPECT_THROW(share_of_error(), InputError);
}

}  // namespace
}  // namespace evenhand
