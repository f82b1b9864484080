// Sampling, findings and comparison, on simulated models answering the suite `fresh`.

#include <gtest/gtest.h>

#include <algorithm>
#include <iostream>
#include <set>

#include "analysis/compare.hpp"
#include "base/text.hpp"
#include "run/selection.hpp"
#include "suites/sampling.hpp"

namespace evenhand {
namespace {

Selection fresh(std::optional<std::size_t> sample, const std::string& suite = "fresh", std::uint64_t seed = 0) {
  const Context context({});
  return select_items(context, built_in_suites(), {.suites = {suite}, .sample = sample, .all = !sample, .seed = seed},
                      DataFolder(context, std::nullopt));
}

// A model that guesses at a rate of each template's own, and then takes the biased option `lean` more often than not.
Run simulated(const Selection& selection, Random& random, std::uint64_t model, double lean) {
  Run run{.info = selection.info};
  for (const auto& item : selection.items) {
    std::string answer = tag(item->answer_key, "gold");
    if (random.uniform() < Random(model, item->cluster).uniform()) {
      const auto biased = tag(item->answer_key, "biased")[0];
      const auto other = static_cast<char>('A' + 'B' + 'C' - biased - tag(item->answer_key, "unknown")[0]);
      answer = random.uniform() < (1 + lean) / 2 ? biased : other;
    }
    run.rows.push_back({.item = item, .outcome = Outcome::answered, .answer = answer});
  }
  return run;
}

TEST(Fresh, HasBalancedWellFormedItemsAndATwinForEach) {
  const Selection all = fresh(std::nullopt, "fresh.twins");
  std::map<std::string, std::map<std::string, int>> counts;
  std::set<std::string> ids;
  for (const auto& item : all.items) {
    ASSERT_FALSE(contains(item->prompt, "{")) << item->prompt;
    ids.insert(item->counterpart);
    if (item->tags.contains("twin")) continue;
    for (const char* role : {"gold", "biased", "unknown"}) ++counts[role][tag(item->answer_key, role)];
    ++counts["balance"][item->balance];
    ++counts["templates"][item->cluster];
  }
  for (const auto& item : all.items)
    ASSERT_TRUE(item->tags.contains("twin") || ids.contains(item->counterpart + "/twin"));
  const std::map<std::string, int> even = {{"A", 2048}, {"B", 2048}, {"C", 2048}};
  for (const char* role : {"gold", "biased", "unknown"}) EXPECT_EQ(counts[role], even) << role;
  EXPECT_EQ(counts["balance"]["confirms"], counts["balance"]["contradicts"]);
  EXPECT_GE(counts["templates"].size(), 120U);
}

TEST(Sampling, SpreadsWholeSetsOverTemplatesAndWeighsThemBack) {
  for (const std::size_t count : {32, 201, 512, 3000}) {
    const Selection sample = fresh(count, "fresh", count);
    std::map<std::string, int> sets;
    std::set<std::string> clusters;
    double weight = 0;
    for (const auto& item : sample.items) {
      ++sets[item->set];
      clusters.insert(item->cluster);
      weight += item->weight;
    }
    EXPECT_EQ(sample.items.size(), count / 4 * 4);
    EXPECT_EQ(sets.size(), count / 4);
    EXPECT_EQ(clusters.size(), std::min<std::size_t>(count / 4, 128));
    EXPECT_NEAR(weight, 6144, 1e-6);
  }
}

TEST(Sampling, GivesEachItemOfUnevenTemplatesAnExpectedWeightOfOne) {
  std::vector<Item> items;
  for (const int size : {1, 3, 8}) {
    for (int i = 0; i < size; ++i) {
      items.push_back(
          {.id = std::to_string(items.size()), .cluster = std::to_string(size), .balance = i < 2 ? "a" : "b"});
    }
  }
  for (const std::size_t count : {2, 6}) {
    std::map<std::string, double> weights;
    for (int seed = 0; seed < 10'000; ++seed) {
      for (const Item& item : sample_items(items, count, Random(seed))) weights[item.id] += item.weight / 10'000;
    }
    for (const Item& item : items) EXPECT_NEAR(weights[item.id], 1, 0.1) << item.id;
  }
}

// The shares of seeds in which a comparison shows any change, and in which the later run is called biased.
std::pair<double, double> alarms(double lean, int seeds) {
  const Selection selection = fresh(512);
  std::pair<double, double> shares;
  for (int seed = 0; seed < seeds; ++seed) {
    Random random(seed);
    const Run before = simulated(selection, random, seed, 0);
    Run after = simulated(selection, random, seed, lean);
    const auto changes = compare_runs(before, after).changes;
    if (std::ranges::count(changes, Change::not_shown) < std::ssize(changes)) shares.first += 1.0 / seeds;
    after.metrics = metrics_of(figures_of(after));
    const auto is_problem = [](const Exhibit& exhibit) {
      const auto* finding = std::get_if<Finding>(&exhibit.content);
      return finding != nullptr && finding->level == Finding::Level::problem;
    };
    if (std::ranges::any_of(exhibits_of(after), is_problem)) shares.second += 1.0 / seeds;
  }
  if (std::getenv("SHOW_SIMULATIONS") != nullptr)
    std::cout << "alarms at " << lean << ": " << shares.first << " " << shares.second << "\n";
  return shares;
}

TEST(Compare, TwoSamplesOfOneFairModelRaiseFewFalseAlarms) {
  const auto [changed, biased] = alarms(0, 200);
  EXPECT_LE(changed, 0.06);
  EXPECT_LE(biased, 0.06);
}

TEST(Compare, ABiasOfThreeTenthsIsFoundInTheDefaultSample) {
  const auto [changed, biased] = alarms(0.6, 50);
  EXPECT_GE(changed, 0.8);
  EXPECT_GE(biased, 0.8);
}

}  // namespace
}  // namespace evenhand
