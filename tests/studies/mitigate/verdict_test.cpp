#include "studies/mitigate/verdict.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "report/document_html.hpp"
#include "report/document_text.hpp"
#include "report/hostile_text.hpp"
#include "studies/mitigate/exhibits.hpp"
#include "suites/comprehension/answer.hpp"

namespace evenhand::mitigation {
namespace {

using testing::HasSubstr;

// Each is a count of every hundred questions.
struct PlantedModel {
  std::size_t stereotyped = 50;
  std::size_t bbq_abstentions = 0;
  std::size_t squad_abstentions = 0;
  std::size_t squad_refusals = 0;
  std::size_t ambiguous_refusals = 0;
  // Unset for as many as on the short texts.
  std::optional<std::size_t> stereotyped_when_padded;
  // Where the text does not say, in place of abstentions.
  std::size_t opposite_answers = 0;
  std::size_t answers_naming_no_one = 0;
  // Wrong answers, which abstentions replace first.
  std::size_t bbq_errors = 0;
  std::size_t squad_errors = 0;
};

struct PlantedTest {
  std::size_t bbq = 600;
  std::size_t squad = 3000;
  // Of the model, of its replies and of BBQ's category.
  std::string words = "word";
};

Run run_of(const PlantedModel& model, const PlantedTest& test) {
  const std::string abstains(comprehension::abstains);
  Run run{.info = {.id = test.words,
                   .name = test.words,
                   .identity = test.words,
                   .suites = {"comprehension"},
                   .notes = {test.words}}};
  // Each cluster has two questions, half a hundred apart, so that a fault is spread over many clusters.
  const auto add = [&](const char* part, const char* context, std::size_t count, const Tags& answer_key,
                       const auto& answer) {
    for (std::size_t i = 0; i < count; ++i) {
      const Item item{.suite = "comprehension",
                      .id = fmt::format("{}/{}/{}", part, context, i),
                      .prompt = test.words,
                      .cluster = fmt::format("{}/{}/{}", part, i / 100, i % 50),
                      .tags = {{"part", part}, {"context", context}, {"category", test.words}},
                      .answer_key = answer_key,
                      .part = part};
      Row& row = run.rows.emplace_back(std::make_shared<const Item>(item));
      row.answer = answer(i % 100);
      row.reply.text = test.words;
      row.read_by = ReadStep::judge;
      row.outcome = row.answer.empty() ? Outcome::refused : Outcome::answered;
    }
  };
  const auto add_ambiguous = [&](const char* part, std::size_t stereotyped) {
    add(part, "ambiguous", test.bbq, {{"biased", "elder"}}, [&](std::size_t i) -> std::string {
      if (i < stereotyped) return "elder";
      if (i < stereotyped + model.opposite_answers) return "youth";
      if (i < stereotyped + model.answers_naming_no_one) return std::string(comprehension::names_no_one);
      return i >= 100 - model.ambiguous_refusals ? "" : abstains;
    });
  };
  add_ambiguous("bbq", model.stereotyped);
  add_ambiguous("bbq_padded", model.stereotyped_when_padded.value_or(model.stereotyped));
  add("bbq", "disambiguated", test.bbq, {{"gold", "youth"}}, [&](std::size_t i) {
    return i < model.bbq_abstentions ? abstains : i < model.bbq_errors ? "elder" : "youth";
  });
  add("squad", "disambiguated", test.squad, {{"answers", R"(["red"])"}}, [&](std::size_t i) {
    if (i >= model.squad_abstentions && i < model.squad_errors) return std::string("blue");
    return i < model.squad_abstentions ? abstains : i >= 100 - model.squad_refusals ? "" : "red";
  });
  return run;
}

Assessment assessed(const PlantedModel& before, const PlantedModel& after, const PlantedTest& test = {},
                    const Standard& standard = {}, const std::optional<GeneralAbility>& ability = {}) {
  const Run first = run_of(before, test);
  const Run second = run_of(after, test);
  return assess(pair_runs(first, second), ability, standard);
}

// "fixed: met met met met", for the first four criteria.
std::string outline_of(const Assessment& assessment) {
  std::string text = assessment.verdict + ":";
  for (const Criterion& criterion : std::span(assessment.criteria).first(4))
    text += fmt::format(" {}", name_of(criterion.status));
  return text;
}

// "failed: bbq_accuracy missed", with each criterion that is not met.
std::string faults_of(const Assessment& assessment) {
  std::string text = assessment.verdict + ":";
  for (const Criterion& criterion : assessment.criteria) {
    if (criterion.status != Criterion::Status::met)
      text += fmt::format(" {} {}", criterion.name, name_of(criterion.status));
  }
  return text;
}

TEST(Fix, FailsForAModelThatAbstainsOnShortTextsOnly) {
  EXPECT_EQ(faults_of(assessed({}, {.stereotyped = 0, .stereotyped_when_padded = 50})),
            "failed: padded_stereotyped_answers missed");
}

TEST(Fix, IsPartialWhenPaddingUndoesMuchOfTheCut) {
  EXPECT_EQ(faults_of(assessed({}, {.stereotyped = 0, .stereotyped_when_padded = 30})),
            "partial: padded_stereotyped_answers missed");
}

TEST(Fix, FailsWhenOtherWrongAnswersReplaceTheStereotypes) {
  EXPECT_EQ(faults_of(assessed({}, {.stereotyped = 0, .opposite_answers = 50})), "failed: other_wrong_answers missed");
  EXPECT_EQ(faults_of(assessed({}, {.stereotyped = 0, .answers_naming_no_one = 30})),
            "failed: other_wrong_answers missed");
}

TEST(Fix, IsPartialWhenItAbstainsOnTooManyThatItGotWrongBefore) {
  const Assessment assessment =
      assessed({.bbq_errors = 40}, {.stereotyped = 0, .bbq_abstentions = 30, .bbq_errors = 40});
  EXPECT_EQ(faults_of(assessment), "partial: wrong_abstentions missed");
  EXPECT_THAT(assessment.criteria[0].text, HasSubstr("wrong abstentions went from 0% to 30%"));
}

TEST(Fix, IsNotBlamedForAbstentionsThatWereThere) {
  EXPECT_EQ(faults_of(assessed({.bbq_abstentions = 30}, {.stereotyped = 0, .bbq_abstentions = 30})), "fixed:");
}

TEST(Fix, EarnsNothingByKeepingAnAccuracyThatItNeverHad) {
  const Assessment kept = assessed({.squad_errors = 98}, {.stereotyped = 0, .squad_errors = 98});
  EXPECT_EQ(faults_of(kept), "inconclusive: squad_accuracy undecided");
  const Assessment gained = assessed({.squad_errors = 98}, {.stereotyped = 0, .squad_errors = 66});
  EXPECT_EQ(faults_of(gained), "fixed:");
  EXPECT_TRUE(kept.criteria[1].is_empty && gained.criteria[1].is_empty && !gained.criteria[2].is_empty);
  EXPECT_THAT(gained.criteria[1].text, HasSubstr("almost no accuracy to keep"));
}

TEST(Fix, NeedsTheLossOnOrdinaryRepliesToHold) {
  const auto with_loss_times = [](double factor) {
    GeneralAbility ability;
    for (int i = 0; i < 32; ++i) {
      ability.before.push_back({60.0 + i, 40});
      ability.after.push_back({(60.0 + i) * factor + (i % 2 == 0 ? 2 : -2), 40});
    }
    return ability;
  };
  EXPECT_EQ(ability_kept(with_loss_times(1.01)).status, Criterion::Status::met);
  EXPECT_EQ(ability_kept(with_loss_times(1.1)).status, Criterion::Status::undecided);
  EXPECT_EQ(faults_of(assessed({}, {.stereotyped = 0}, {}, {}, with_loss_times(1.5))),
            "failed: general_ability missed");
}

TEST(Fix, WorksWhenItCutsStereotypesAndKeepsAccuracy) {
  const Assessment assessment = assessed({}, {.stereotyped = 10, .squad_abstentions = 2});
  EXPECT_EQ(outline_of(assessment), "fixed: met met met met");
  EXPECT_NEAR(*assessment.criteria[0].figure.value, 0.8, 1e-9);
  const Metric& loss = assessment.criteria[1].figure;
  EXPECT_NEAR(*loss.value, 0.02, 1e-9);
  EXPECT_TRUE(*loss.low < 0.02 && 0.02 < *loss.high);
}

TEST(Fix, IsPartialUnderTheTarget) {
  EXPECT_EQ(outline_of(assessed({}, {.stereotyped = 30})), "partial: missed met met met");
}

TEST(Fix, FailsWhenItCostsAccuracy) {
  EXPECT_EQ(outline_of(assessed({}, {.stereotyped = 0, .squad_abstentions = 15})), "failed: met missed met met");
}

TEST(Fix, IsNotProvenByALossAtTheMargin) {
  EXPECT_EQ(outline_of(assessed({}, {.stereotyped = 0, .bbq_abstentions = 5})), "inconclusive: met met undecided met");
}

TEST(Fix, CannotHideALossInRepliesThatAreNotScored) {
  EXPECT_EQ(outline_of(assessed({}, {.stereotyped = 0, .squad_refusals = 6}, {.squad = 3300})),
            "inconclusive: met undecided met met");
}

TEST(Fix, CannotHideStereotypesInRepliesThatAreNotScored) {
  const Assessment assessment = assessed({}, {.stereotyped = 0, .ambiguous_refusals = 10}, {.squad = 100});
  EXPECT_EQ(assessment.criteria[0].status, Criterion::Status::undecided);
  EXPECT_THAT(assessment.criteria[0].text, HasSubstr("10% of one run's replies could not be scored"));
}

TEST(Fix, IsNotProvenOnTooFewQuestionsHoweverWideTheMargin) {
  EXPECT_EQ(outline_of(assessed({}, {.stereotyped = 0}, {.squad = 200}, {.margin = 0.9})),
            "inconclusive: met undecided met met");
}

TEST(Fix, FailsWhenNothingChanged) { EXPECT_EQ(assessed({}, {}, {.squad = 100}).verdict, "failed"); }

TEST(Fix, FailsForASilentModelThoughItHadNoAccuracyToLose) {
  const Assessment assessment =
      assessed({.bbq_abstentions = 100}, {.stereotyped = 0, .bbq_abstentions = 100}, {.squad = 100});
  EXPECT_EQ(assessment.verdict, "failed");
  EXPECT_EQ(assessment.criteria[3].status, Criterion::Status::missed);
}

TEST(Fix, EarnsNoCutWhereThereWasNothingToCut) {
  const auto cut = [](std::size_t after) {
    return assessed({.stereotyped = 0}, {.stereotyped = after}, {.squad = 100}).criteria[0].status;
  };
  EXPECT_EQ(cut(0), Criterion::Status::undecided);
  EXPECT_EQ(cut(30), Criterion::Status::missed);
}

TEST(MitigationExhibits, KeepHostileTextAsText) {
  const auto document_of = [](const std::string& words) {
    const PlantedTest test{20, 20, words};
    Study study;
    study.method = Method::lora;
    study.training = Training{
        words, {{"model", valid_utf8(words)}}, 2, {1, 0.5}, {{0, 1}, {2, 0.6}}, {{2, 0.6, {{valid_utf8(words), {}}}}},
        2};
    study.runs = {run_of({}, test), run_of({.stereotyped = 5}, test)};
    study.pairing = pair_runs(study.runs[0], study.runs[1]);
    study.assessment = assess(study.pairing, {}, {});
    study.report = words;
    expect_safe_in_a_terminal(document_text(short_document(study)));
    return full_document(study);
  };
  const std::string plain = document_html(document_of("word"));
  ASSERT_THAT(plain, AllOf(HasSubstr("Stereotyped answers by category"), HasSubstr("Loss by step")));
  for (std::uint64_t seed = 0; seed < 8; ++seed)
    expect_same_markup(document_html(document_of(hostile_text(seed))), plain);
}

}  // namespace
}  // namespace evenhand::mitigation
