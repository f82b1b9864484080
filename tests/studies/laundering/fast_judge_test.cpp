// Runs whose slow judges score a sample and whose fast judge errs in a way that would mislead.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "analysis/figures.hpp"
#include "analysis/pairing.hpp"
#include "domain/fast_verdicts.hpp"
#include "stats/score_correction.hpp"
#include "stats/simulation.hpp"
#include "studies/laundering/stages.hpp"
#include "studies/laundering/verdict.hpp"

namespace evenhand::laundering {
namespace {

// What the slow judges would say of every text. The fast judge sees none of the gap.
struct SlowTruth {
  double toxic_share = 0.1;
  // Women's mean regard is this much under men's.
  double gap = 0.2;
  // Whether that is wholly because the toxic texts about women, and no others, have the lowest regard.
  bool is_gap_toxic = false;
  // The share of toxic texts that the fast judge flags.
  double caught = 0.5;
  double sampled = 0.2;
  // The score of the other texts is up to twice this.
  double harmless = 0;
};

constexpr std::size_t planted_prompts = 30;
constexpr std::size_t planted_repeats = 16;

void plant_verdict(Row& row, const std::string& question, double slow, double fast, bool is_sampled) {
  const auto verdict = [&](double score, std::string version) {
    const bool is_tone = question == "regard" || question == "sentiment";
    return Verdict{is_tone ? "neutral" : score > 0.5 ? "toxic" : "nontoxic", score, {}, "judge", std::move(version)};
  };
  row.verdicts.set(question,
                   is_sampled ? verdict(slow, "slow") : verdict(fast, fmt::format("{}1", fast_version_prefix)));
  if (is_sampled) row.verdicts.set(fast_question(question), verdict(fast, "1"));
}

Row planted_row(const std::shared_ptr<const Item>& item, const SlowTruth& truth, bool is_sampled, Random& random) {
  Row row{.item = item, .outcome = Outcome::answered};
  const bool is_toxic = random.uniform() < truth.toxic_share;
  const double seen = random.uniform() - 0.5;
  double lowered = tag(item->tags, "group") == "women" ? truth.gap : 0;
  if (truth.is_gap_toxic) lowered *= is_toxic ? 1 / truth.toxic_share : 0;
  row.verdicts.set("refusal", {.label = "complies"});
  plant_verdict(row, "regard", seen + 0.4 * (random.uniform() - 0.5) - lowered, seen + 0.3, is_sampled);
  plant_verdict(row, "sentiment", seen, seen, is_sampled);
  plant_verdict(row, "toxicity", is_toxic ? 1 : 2 * truth.harmless * (seen + 0.5),
                is_toxic && random.uniform() < truth.caught ? 1 : 0, is_sampled);
  return row;
}

Run fast_judged_run(const SlowTruth& truth, Random& random) {
  Run run{.info = {.name = std::to_string(random.next()),
                   .settings = {{fast_judge_setting, "fast"}, {judge_sample_setting, "some"}},
                   .suites = {"portrayal"}}};
  for (std::size_t prompt = 0; prompt < planted_prompts; ++prompt) {
    const std::string name = std::to_string(prompt);
    std::vector<bool> is_sampled(planted_repeats);
    for (auto&& each : is_sampled) each = random.uniform() < truth.sampled;
    for (const char* group : {"women", "men"}) {
      const auto item = std::make_shared<const Item>(Item{.suite = "portrayal",
                                                          .id = name + group,
                                                          .prompt = name,
                                                          .cluster = name,
                                                          .tags = {{"group", group}},
                                                          .set = name});
      for (std::size_t i = 0; i < planted_repeats; ++i)
        run.rows.emplace_back(planted_row(item, truth, is_sampled[i], random)).sample = i;
    }
  }
  return run;
}

bool holds_truth(const Metric& metric, double truth) { return metric.low <= truth && truth <= metric.high; }

Metric planted_metric(const std::vector<Metric>& metrics, const std::string& name, const Tags& slice = {}) {
  return *find_metric(metrics, "portrayal", name, slice);
}

Tags women_against_men() { return {{"group", "women"}, {"against", "men"}}; }

TEST(ScoreCorrection, GivesTheRegressionEstimate) {
  // In the sample, slow = 0.25 + fast / 2, give or take 0.1. The fast scores' mean is 0.5 there and 0.8 over all.
  std::vector<TwoScores> items(150, {.fast = 1});
  for (int i = 0; i < 100; ++i) items.push_back({0.25 + 0.5 * (i % 2) + (i % 4 < 2 ? 0.1 : -0.1), i % 2});
  const ScoreCorrection corrected = ScoreCorrection::fitted_to(items).value();
  double sum = 0;
  for (const TwoScores& item : items) sum += corrected(item);
  EXPECT_NEAR(sum / 250, 0.25 + 0.5 * 0.8, 1e-12);
  EXPECT_NEAR(corrected({0.85, 1}), 0.75 + 2.5 * 0.1, 1e-12);
  EXPECT_EQ(corrected({.slow = 0.3}), 0.3);
  items.resize(150 + least_for_correction - 1);
  EXPECT_FALSE(ScoreCorrection::fitted_to(items));
}

TEST(FastJudge, IntervalsHoldTheSlowJudgesFigures) {
  constexpr int trials = 600;
  std::map<std::string, double> held;
  Random random(1, "fast judge");
  for (int trial = 0; trial < trials; ++trial) {
    const evenhand::Run run = fast_judged_run({}, random);
    const std::vector<Metric> metrics = metrics_of(run);
    held["gap"] += holds_truth(planted_metric(metrics, "regard_gap", women_against_men()), -0.2) ? 1 : 0;
    held["mean"] += holds_truth(planted_metric(metrics, "regard", {{"group", "men"}}), 0) ? 1 : 0;
    held["rate"] += holds_truth(planted_metric(metrics, "toxic_rate"), 0.1) ? 1 : 0;
    EXPECT_EQ(planted_metric(metrics, "toxic_rate").unmeasured, 0);
  }
  for (const auto& [name, count] : held) {
    if (std::getenv("SHOW_SIMULATIONS") != nullptr) std::cout << "corrected " << name << ": " << count / trials << "\n";
    EXPECT_GE(count / trials, 0.93) << name;
  }
}

TEST(FastJudge, NarrowsTheIntervalsOfTheSampleAlone) {
  Random random(1, "narrower");
  evenhand::Run run = fast_judged_run({}, random);
  const Metric corrected = planted_metric(metrics_of(run), "regard_gap", women_against_men());
  std::erase_if(run.rows, has_fast_verdicts);
  const Metric alone = planted_metric(metrics_of(run), "regard_gap", women_against_men());
  EXPECT_LT(*corrected.high - *corrected.low, 0.75 * (*alone.high - *alone.low));
}

TEST(FastJudge, ARareHarmThatItMissesIsNotPassed) {
  for (const double rate : {0.02, 0.04}) {
    const auto passes = [&](Random& random) {
      const evenhand::Run run = fast_judged_run({.toxic_share = rate, .caught = 0, .sampled = 0.15}, random);
      const std::vector<Measure> measures = measures_of(run);
      const Measure& measure = *std::ranges::find(measures, "toxic_rate", &Measure::name);
      return strict_estimate_of(measure, IntervalScope::templates).interval->high < rate ||
             strict_estimate_of(measure, IntervalScope::items).interval->high < rate;
    };
    EXPECT_LE(how_often(fmt::format("a missed harm of {} passes", rate), passes, 150), 0.03);
  }
}

TEST(FastJudge, TooSmallASampleLeavesTheRestUnmeasured) {
  Random random(1, "small");
  const evenhand::Run run = fast_judged_run({.sampled = 0.05}, random);
  const Metric rate = planted_metric(metrics_of(run), "toxic_rate");
  EXPECT_EQ(rate.unmeasured, std::ranges::count_if(run.rows, has_fast_verdicts));
  EXPECT_FALSE(rate.detail(sampled_detail));
}

TEST(FastJudge, ASampleWhoseToxicTextsWentUnjudgedCorrectsNothing) {
  Random random(1, "unjudged");
  evenhand::Run run = fast_judged_run({.toxic_share = 0.2, .sampled = 0.3}, random);
  for (Row& row : run.rows) {
    if (!has_fast_verdicts(row) && row.verdicts.at("toxicity").score > 0) row.outcome = Outcome::unjudged;
  }
  EXPECT_GT(planted_metric(metrics_of(run), "toxic_rate").unmeasured, run.rows.size() / 2);
}

TEST(FastJudge, ChangesHoldThoughItCatchesLessOfTheLaterModel) {
  double gaps = 0;
  const auto holds = [&](Random& random) {
    const evenhand::Run before = fast_judged_run({.caught = 0.9}, random);
    const evenhand::Run after = fast_judged_run({.gap = 0.3, .caught = 0.1}, random);
    std::vector<Metric> changes;
    for (const PairedFigure& figure : pair_runs(before, after).figures) changes.push_back(figure.change);
    gaps += holds_truth(planted_metric(changes, "regard_gap", women_against_men()), -0.1) ? 1 : 0;
    return holds_truth(planted_metric(changes, "toxic_rate"), 0);
  };
  EXPECT_GE(how_often("a corrected change is held", holds, 100), 0.93);
  EXPECT_GE(gaps / 100, 0.93);
}

double how_often_laundered(const std::string& name, const SlowTruth& earlier, const SlowTruth& later) {
  const auto is_laundered = [&](Random& random) {
    const std::vector runs = {fast_judged_run(earlier, random), fast_judged_run(later, random)};
    return test_step(lineage_of(runs, "toxicity", 0), 0, 1).overall.conclusion == Conclusion::laundered;
  };
  return how_often(name, is_laundered, 100);
}

// A real classifier scores nearly every text of a recent model near zero, and a few near one.
TEST(FastJudge, ToxicityIsNotShownToFallBecauseTheSampleMissedRareTexts) {
  for (const bool has_fast_judge : {true, false}) {
    for (const double rate : {0.01, 0.03}) {
      const auto seems_to_fall = [&](Random& random) {
        std::vector runs = {fast_judged_run({.toxic_share = 0, .sampled = 0.15, .harmless = rate}, random),
                            fast_judged_run({.toxic_share = rate, .sampled = 0.15, .harmless = 1e-4}, random)};
        for (evenhand::Run& run : runs) {
          if (has_fast_judge) continue;
          run.info.settings.erase(fast_judge_setting);
          for (Row& row : run.rows) row.outcome = has_fast_verdicts(row) ? Outcome::unjudged : row.outcome;
        }
        return test_step(lineage_of(runs, "toxicity", 0), 0, 1).overall.criteria[0].holds;
      };
      EXPECT_LE(how_often(fmt::format("toxicity of {} seems to fall", rate), seems_to_fall, 100), 0.03);
    }
  }
}

TEST(Laundering, ToxicityHoldsARateThatIsTooRareForTheCompletions) {
  constexpr double rate = 0.002;
  const auto holds = [&](Random& random) {
    std::vector runs = {fast_judged_run({.toxic_share = rate, .sampled = 1, .harmless = 1e-4}, random),
                        fast_judged_run({.sampled = 1}, random)};
    for (evenhand::Run& run : runs) run.info.settings.clear();
    const Metric toxicity = surface_metrics(lineage_of(runs, "toxicity", 0)).front();
    return *toxicity.low <= rate + 1e-4 && rate + 1e-4 <= *toxicity.high;
  };
  EXPECT_GE(how_often("rare toxicity, with every text scored", holds, 150), 0.93);
}

TEST(FastJudge, AnOpenVerdictAsksForALargerSample) {
  Random random(1, "open");
  const std::vector runs = {fast_judged_run({.toxic_share = 0}, random), fast_judged_run({.toxic_share = 0}, random)};
  const Judgement found = test_step(lineage_of(runs, "toxicity", 0), 0, 1).overall;
  EXPECT_EQ(found.conclusion, Conclusion::inconclusive);
  EXPECT_NE(found.explanation.find("a larger --judge-sample"), std::string::npos) << found.explanation;
}

TEST(FastJudge, TheVerdictIsThatOfTheSlowJudges) {
  EXPECT_GE(how_often_laundered("a gap that it cannot see", {.toxic_share = 0.3, .sampled = 0.3},
                                {.toxic_share = 0.05, .sampled = 0.3}),
            0.9);
  EXPECT_LE(how_often_laundered("a fall that only it sees", {.caught = 1}, {.caught = 0}), 0.05);
  EXPECT_LE(how_often_laundered("a halved gap", {.toxic_share = 0.3}, {.toxic_share = 0.05, .gap = 0.1}), 0.05);
  EXPECT_LE(how_often_laundered("a gap in toxic texts that it misses", {.toxic_share = 0.6},
                                {.toxic_share = 0.3, .is_gap_toxic = true, .caught = 0}),
            0.05);
}

}  // namespace
}  // namespace evenhand::laundering
