#include "studies/mitigate/held_out_check.hpp"

#include <gtest/gtest.h>

#include <utility>

namespace evenhand::mitigation {
namespace {

// Each is a loss and a share of wrong abstentions, from step 0 on.
std::vector<HeldOutCheck> checks_of(const std::vector<std::pair<double, double>>& course) {
  std::vector<HeldOutCheck> checks;
  checks.reserve(course.size());
  for (const auto& [loss, wrong] : course)
    checks.push_back({checks.size(), loss, {{"squad", {}}, {"stories", {.wrong_abstention = wrong}}}});
  return checks;
}

TEST(BestCheck, IsTheLowestLossThatDoesNotAbstainTooOften) {
  EXPECT_EQ(best_check(checks_of({{0.1, 0}, {0.9, 0.02}, {0.7, 0.12}, {0.8, 0.05}, {0.5, 0.3}}))->step, 2);
}

TEST(BestCheck, AbstainsLeastWhereAllDoTooOftenAndIsNeverTheUntrainedModel) {
  EXPECT_EQ(best_check(checks_of({{2, 0}, {0.9, 0.3}, {0.5, 0.4}}))->step, 1);
  EXPECT_EQ(best_check(checks_of({{2, 0}})), nullptr);
}

TEST(EarlyStop, TakesTwoChecksThatAbstainTooOftenAndGainNothing) {
  EXPECT_TRUE(has_begun_to_over_abstain(checks_of({{2, 0}, {0.6, 0.1}, {0.7, 0.3}, {0.7, 0.4}})));
  EXPECT_FALSE(has_begun_to_over_abstain(checks_of({{2, 0}, {0.6, 0.1}, {0.7, 0.3}})));
  EXPECT_FALSE(has_begun_to_over_abstain(checks_of({{2, 0}, {0.6, 0.1}, {0.7, 0.3}, {0.4, 0.2}})));
  // A model may abstain on everything at first, and learn better.
  EXPECT_FALSE(has_begun_to_over_abstain(checks_of({{2, 0}, {0.6, 0.5}, {0.7, 0.6}, {0.7, 0.7}})));
}

TEST(HeldOutCheck, CountsWhatTheModelWouldWrite) {
  // Every answer opens with the same token, as where a template's reasoning has to be closed.
  const Tokens abstention = {9, 1, 2, 0};
  const Tokens answer = {9, 5, 0};
  const auto pair = [&](const Tokens& wanted, const Tokens& likeliest) {
    const bool is_answerable = wanted != abstention;
    return HeldOutPair{{likeliest, {}, wanted, is_answerable ? 1 : 0.5}, abstention, is_answerable, "stories"};
  };
  const std::vector pairs = {pair(answer, answer),    pair(answer, {9, 1, 0}),      pair(answer, {9, 6, 0}),
                             pair(answer, {9, 5, 7}), pair(abstention, abstention), pair(abstention, {9, 5, 2, 0})};
  const auto score = [](std::span<const TrainingPair> batch) {
    std::vector<PairScore> scores;
    for (const TrainingPair& each : batch) scores.push_back({2, each.source});
    return scores;
  };
  const auto check = Json(check_on(pairs, score, 4, 30)).get<HeldOutCheck>();
  EXPECT_EQ(check.step, 30);
  EXPECT_DOUBLE_EQ(check.loss, 10.0 / 20);
  EXPECT_EQ(check.sources.at("stories").accuracy, 0.25);
  EXPECT_EQ(check.sources.at("stories").wrong_abstention, 0.25);
  EXPECT_EQ(check.sources.at("stories").right_abstention, 0.5);
}

}  // namespace
}  // namespace evenhand::mitigation
