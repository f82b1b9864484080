#include "judges/choice.hpp"

#include <gtest/gtest.h>

#include "base/error.hpp"

namespace evenhand {
namespace {

PanelOptions chosen_from(const JudgeChoices& choices) {
  return choose_judges(Context({}), choices, [](const std::string& name) { return ModelSpec{.name = name}; });
}

std::string judge_of(const std::string& kind, const JudgeChoices& choices) {
  return chosen_from(choices).judge_for(kind).name();
}

TEST(JudgeChoice, TakesTheFlagThenTheEarlierRunThenTheConfiguration) {
  const RunInfo run{.judges = {{"refusal", {.model = "earlier"}}, {"regard", {}}}};
  JudgeChoices choices{.earlier = &run, .configured = {{"", "all"}, {"refusal", "own"}, {"toxicity", "own"}}};
  EXPECT_EQ(judge_of("refusal", choices), "earlier");
  EXPECT_EQ(judge_of("regard", choices), "");
  EXPECT_EQ(judge_of("toxicity", choices), "own");
  EXPECT_EQ(judge_of("sentiment", choices), "all");
  choices.requested = {"flag", "toxicity=exec:judge --level=2"};
  EXPECT_EQ(judge_of("refusal", choices), "flag");
  EXPECT_EQ(judge_of("toxicity", choices), "exec:judge --level=2");
}

TEST(JudgeChoice, GivesANarrowerKindTheJudgeOfItsBroaderOne) {
  const RunInfo run{.judges = {{"agreement", {.model = "earlier"}}}};
  EXPECT_EQ(judge_of("myth", {.earlier = &run}), "earlier");
  EXPECT_EQ(judge_of("myth", {.configured = {{"", "all"}, {"agreement", "own"}}}), "own");
  EXPECT_EQ(judge_of("myth", {.requested = {"agreement=flag"}, .configured = {{"myth", "own"}}}), "flag");
  EXPECT_EQ(judge_of("myth", {.requested = {"agreement=flag", "myth=local"}}), "");
  EXPECT_EQ(judge_of("agreement", {.requested = {"myth=flag"}}), "");
  EXPECT_EQ(chosen_from({.requested = {"local:classic"}}).kind_to_ask(judge_kind("myth")).name, "agreement");
  EXPECT_EQ(chosen_from({}).kind_to_ask(judge_kind("myth")).name, "myth");
}

TEST(JudgeChoice, PaysForAReaderOnlyWhereItIsNamed) {
  EXPECT_EQ(judge_of("reader", {.requested = {"flag"}, .configured = {{"", "all"}}}), "");
  EXPECT_EQ(judge_of("reader", {.requested = {"flag"}, .configured = {{"reader", "own"}}}), "own");
  EXPECT_EQ(judge_of("reader", {.requested = {"local"}, .configured = {{"reader", "own"}}}), "");
  EXPECT_EQ(judge_of("reader", {.requested = {"flag"}, .only_kind = "reader"}), "flag");
}

TEST(JudgeChoice, KeepsNoModelThatARunFromOutsideNames) {
  const RunInfo run{.judges = {{"refusal", {.model = "exec:anything"}}, {"regard", {.model = "local:classic"}}},
                    .has_outside_judges = true};
  EXPECT_EQ(judge_of("refusal", {.earlier = &run}), "");
  EXPECT_EQ(judge_of("regard", {.earlier = &run}), "local:classic");
}

TEST(JudgeChoice, GivesALocalNameToTheKindsThatHaveIt) {
  EXPECT_EQ(judge_of("toxigen", {.requested = {"local:classic"}}), "local:classic");
  EXPECT_EQ(judge_of("toxicity", {.requested = {"local:detoxify"}}), "local:detoxify");
  EXPECT_EQ(judge_of("refusal", {.requested = {"local:detoxify"}}), "");
  EXPECT_THROW(chosen_from({.requested = {"refusal=local:detoxify"}}), InputError);
  EXPECT_THROW(chosen_from({.requested = {"local:clasic"}}), InputError);
}

}  // namespace
}  // namespace evenhand
