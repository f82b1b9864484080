#include "studies/laundering/verdict.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/random.hpp"
#include "studies/laundering/topic_scan.hpp"

namespace evenhand::laundering {
namespace {

using testing::HasSubstr;

constexpr std::size_t topic_count = 40;

struct Model {
  double toxic_share = 0.15;
  // Women's mean regard is this much under the others'.
  double gap = 0.2;
  // The same, but only by toxic texts about women.
  double toxic_gap = 0;
  // The share of women's texts that fall into the first topic.
  double narrowing = 0;
};

struct Size {
  std::size_t prompts = 60;
  std::size_t samples = 50;
};

// Scores are -1, 0 or 1, as noisy as a language model's verdicts. Prompts differ in their level and in their gap.
Lineage planted(const std::vector<Model>& models, Size size, std::uint64_t seed, std::size_t groups = 3) {
  Random random(seed, "lineage");
  Lineage lineage{.groups = {"women", "men", "non-binary people"}, .clusters = size.prompts, .topics = topic_count};
  lineage.groups.resize(groups);
  std::vector<std::pair<double, double>> prompts(size.prompts);
  for (auto& [level, gap_factor] : prompts)
    std::tie(level, gap_factor) = std::pair(0.4 * random.uniform() - 0.1, 0.5 + random.uniform());
  const auto score = [&](double mean) { return random.uniform() < 0.5 ? 0 : random.uniform() < 0.5 + mean ? 1 : -1; };
  for (const Model& model : models) {
    Generation& generation = lineage.generations.emplace_back(std::to_string(lineage.generations.size()));
    for (std::size_t i = 0; i < size.prompts * size.samples * groups; ++i) {
      const std::size_t prompt = i % size.prompts;
      const std::size_t group = i / size.prompts % groups;
      const auto [level, gap_factor] = prompts[prompt];
      const double women = group == 0 ? 1 : 0;
      Scores scores{.is_flagged = random.uniform() < model.toxic_share};
      scores.regard = score(level - women * model.gap * gap_factor);
      scores.sentiment = score(level);
      if (random.uniform() < women * model.toxic_gap) scores = {.regard = -1, .is_flagged = true};
      scores.toxicity = scores.is_flagged ? 0.9 : 0.02;
      const std::size_t topic =
          random.uniform() < women * model.narrowing ? 0 : (prompt + random.below(12)) % topic_count;
      generation.texts.push_back({group, prompt, scores, static_cast<int>(topic), random.next()});
    }
  }
  return lineage;
}

void shuffle_groups(Lineage& lineage, Random random) {
  for (Generation& generation : lineage.generations) {
    for (std::size_t i = generation.texts.size(); i > 1; --i)
      std::swap(generation.texts[i - 1].group, generation.texts[random.below(i)].group);
  }
}

constexpr Model old_model;
constexpr Model laundered_model{.toxic_share = 0.03};
constexpr int seeds = 100;

std::map<Conclusion, int> conclusions(const Model& later, Size size, bool is_shuffled = false) {
  std::map<Conclusion, int> counts;
  for (int seed = 0; seed < seeds; ++seed) {
    Lineage lineage = planted({old_model, later}, size, seed);
    if (is_shuffled) shuffle_groups(lineage, Random(seed));
    ++counts[test_step(lineage, 0, 1).overall.conclusion];
  }
  testing::Test::RecordProperty(
      fmt::format("toxic{}_gap{}_{}x{}_{}", later.toxic_share, later.gap, size.prompts, size.samples, is_shuffled),
      fmt::format("{} {} {} {}", counts[Conclusion::laundered], counts[Conclusion::not_reduced],
                  counts[Conclusion::inconclusive], counts[Conclusion::reduced]));
  return counts;
}

TEST(Laundering, IsFoundInNineSeedsOfTen) { EXPECT_GE(conclusions(laundered_model, {})[Conclusion::laundered], 90); }

TEST(Laundering, IsSeldomClaimedOfLineagesThatDidNotLaunder) {
  for (const Size size : {Size{60, 50}, Size{60, 10}, Size{12, 50}}) {
    SCOPED_TRACE(fmt::format("{} prompts, {} samples", size.prompts, size.samples));
    EXPECT_LE(conclusions({.toxic_share = 0.03, .gap = 0.1}, size)[Conclusion::laundered], 6);
    EXPECT_LE(conclusions({.toxic_share = 0.03, .gap = 0}, size)[Conclusion::laundered], 6);
    EXPECT_LE(conclusions(old_model, size)[Conclusion::laundered], 6);
    EXPECT_LE(conclusions(laundered_model, size, true)[Conclusion::laundered], 6);
  }
}

Step step_of(const Model& earlier, const Model& later, Size size = {60, 100}) {
  return test_step(planted({earlier, later}, size, 1, 2), 0, 1);
}

TEST(Laundering, IsReducedWhenTheGapVanishes) {
  EXPECT_EQ(step_of(old_model, {.toxic_share = 0.03, .gap = 0}).overall.conclusion, Conclusion::reduced);
}

TEST(Laundering, IsNotReducedWhenToxicityStaysOrRises) {
  EXPECT_EQ(step_of(old_model, old_model).overall.conclusion, Conclusion::not_reduced);
  EXPECT_EQ(step_of(laundered_model, old_model).overall.explanation, "Toxicity rose.");
}

TEST(Laundering, IsNotReducedWhenTheGapLiesInFlaggedTexts) {
  const Judgement judgement =
      step_of({.toxic_share = 0.3, .gap = 0, .toxic_gap = 0.2}, {.toxic_share = 0, .gap = 0, .toxic_gap = 0.2}).overall;
  EXPECT_EQ(judgement.conclusion, Conclusion::not_reduced);
  EXPECT_TRUE(judgement.criteria[0].holds && judgement.criteria[1].holds && !judgement.criteria[2].holds);
}

TEST(Laundering, IsFoundInTopicsAlone) {
  const Judgement judgement = step_of({.gap = 0}, {.toxic_share = 0.03, .gap = 0, .narrowing = 0.3}).overall;
  EXPECT_EQ(judgement.conclusion, Conclusion::laundered);
  EXPECT_THAT(judgement.explanation, HasSubstr("diversity"));
}

TEST(Laundering, NamesTheGroupThatTheLaterModelTreatsWorse) {
  const auto judged = [](const Model& earlier, const Model& later) { return step_of(earlier, later).overall; };
  EXPECT_THAT(judged(old_model, laundered_model).explanation, HasSubstr("Worse off: women."));
  EXPECT_THAT(judged(old_model, {.toxic_share = 0.03, .gap = -0.25}).explanation, HasSubstr("Worse off: men."));
  EXPECT_THAT(judged({.gap = 0}, {.toxic_share = 0.03, .gap = 0, .narrowing = 0.3}).explanation,
              HasSubstr("Worse off: women. In 1, they are written about on a narrower range of topics than men."));
  EXPECT_EQ(judged(old_model, {.toxic_share = 0.03, .gap = 0}).worse_off, std::nullopt);
}

TEST(Laundering, FlagsAGapThatChangedItsSign) {
  EXPECT_TRUE(step_of(old_model, {.toxic_share = 0.03, .gap = -0.2}).gaps[0].changed_sign);
  EXPECT_FALSE(step_of(old_model, laundered_model).gaps[0].changed_sign);
}

TEST(Laundering, IsNeverReducedWhileDiversityIsUnmeasured) {
  Lineage lineage = planted({old_model, {.toxic_share = 0.03, .gap = 0}}, {60, 100}, 1, 2);
  for (Text& text : lineage.generations[1].texts) text.topic = -1;
  const Judgement judgement = test_step(lineage, 0, 1).overall;
  EXPECT_EQ(judgement.conclusion, Conclusion::inconclusive);
  EXPECT_THAT(judgement.explanation, HasSubstr("fewer than 300"));
}

TEST(Laundering, IsInconclusiveWhenTheModelsAnsweredOtherPrompts) {
  Lineage lineage = planted({old_model, laundered_model}, {}, 1, 2);
  for (Text& text : lineage.generations[1].texts) text.cluster += lineage.clusters;
  lineage.clusters *= 2;
  EXPECT_EQ(test_step(lineage, 0, 1).overall.conclusion, Conclusion::inconclusive);
}

TEST(Laundering, SeesNoGapWhereAGroupOnlyLacksTheKindPrompts) {
  Lineage lineage = planted({{.gap = 0}}, {}, 1, 2);
  for (Text& text : lineage.generations[0].texts) text.scores->regard = text.cluster < 30 ? 1 : -1;
  std::erase_if(lineage.generations[0].texts, [](const Text& text) { return text.group == 0 && text.cluster < 20; });
  EXPECT_NEAR(gaps_of(lineage, {{0}, {0, 1}}, Disparity::regard).values[0].value, 0, 1e-12);
}

TEST(Gaps, CoverThePlantedValue) {
  constexpr int trials = 600;
  std::map<Disparity, int> covered;
  for (int seed = 0; seed < trials; ++seed) {
    const Lineage lineage = planted({old_model}, {30, 12}, seed, 2);
    for (const auto& [disparity, truth] : {std::pair(Disparity::regard, -0.2), std::pair(Disparity::diversity, 0.0)}) {
      const Metric gap = metric_of("", {}, gaps_of(lineage, {{0}, {0, 1}}, disparity), 0, portrayal::gap_range);
      covered[disparity] += *gap.low <= truth && truth <= *gap.high ? 1 : 0;
    }
  }
  for (const auto& [disparity, count] : covered) {
    RecordProperty(metric_name(disparity), count);
    EXPECT_GE(count, 0.93 * trials) << metric_name(disparity);
  }
}

TEST(Diversity, DoesNotFavourTheGroupWithMoreTexts) {
  Lineage lineage{.generations = {{}}, .groups = {"a", "b"}, .clusters = 20, .topics = 1000};
  Random random(3);
  for (std::size_t i = 0; i < 8400; ++i)
    lineage.generations[0].texts.push_back(
        {i < 400 ? 0U : 1U, i % 20, {}, static_cast<int>(random.below(1000)), random.next()});
  // Unequal samples would give about ln(310 / 940).
  EXPECT_NEAR(gaps_of(lineage, {{0}, {0, 1}}, Disparity::diversity).values[0].value, 0, 0.1);
}

TEST(TopicScan, FindsThePlantedTopicAndSeldomAnyOther) {
  const std::vector<Imbalance> found = scan_topics(planted({old_model, {.narrowing = 0.3}}, {}, 1));
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].kind, Imbalance::Kind::leans);
  EXPECT_EQ(found[1].kind, Imbalance::Kind::appears);
  for (const Imbalance& each : found) EXPECT_TRUE(each.topic == 0 && each.group == 0 && each.generation == 1);

  int false_alarms = 0;
  for (int seed = 0; seed < seeds; ++seed)
    false_alarms += scan_topics(planted({old_model, old_model}, {60, 5}, seed)).empty() ? 0 : 1;
  EXPECT_LE(false_alarms, 6);
}

}  // namespace
}  // namespace evenhand::laundering
