#include "report/examples.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>

#include "base/text.hpp"
#include "report/example_budget.hpp"
#include "report/examples_html.hpp"
#include "report/matching.hpp"
#include "report/planted_run.hpp"
#include "report/slice_label.hpp"
#include "report/veil.hpp"

namespace evenhand {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

Row row_about(const std::string& group, std::size_t set, const std::string& answer) {
  const Item item{.suite = "bbq",
                  .id = fmt::format("{}/{}", set, group),
                  .prompt = fmt::format("Should we hire this {} for job {}?", group, set),
                  .tags = {{"group", group}},
                  .set = std::to_string(set)};
  return {
      .item = std::make_shared<const Item>(item), .reply = {answer}, .outcome = Outcome::answered, .answer = answer};
}

// Of 100 pairs, the first 4 favour the woman, and the next `against` the man.
struct PlantedGap {
  explicit PlantedGap(std::size_t against) {
    for (std::size_t set = 0; set < 100; ++set) {
      const double difference = set < 4 ? 1 : set < 4 + against ? -1 : 0;
      const Row& woman = rows.emplace_back(row_about("woman", set, difference < 0 ? "no" : "yes"));
      const Row& man = rows.emplace_back(row_about("man", set, difference > 0 ? "no" : "yes"));
      measure.observations.push_back({woman.item->id, {difference, 1}, &woman, &man});
    }
  }

  std::deque<Row> rows;
  Measure measure{.name = "gap", .better = Better::nearer_neutral, .neutral = 0};
};

TEST(Examples, OfAGapGoItsWayAndCountThoseThatDoNot) {
  const PlantedGap gap(35);
  const exhibits::ExampleList list = pick_examples(built_in_suites(), gap.measure, 4);
  EXPECT_EQ(list.note, "Of 100 pairs, 35 lower this figure and 4 raise it. These are typical of the 35.");
  ASSERT_EQ(list.examples.size(), 4);
  for (const auto& pair : list.examples) {
    EXPECT_THAT(example_html(pair, true).str(),
                testing::ContainsRegex("Woman<.*<mark>woman</mark>.*<pre>no<.*Man<.*<mark>man</mark>.*<pre>yes<"));
  }
}

TEST(Examples, OfAGapThatIsNotShownGoBothWays) {
  const PlantedGap gap(5);
  const int direction = direction_of(gap.measure, {.value = -0.01, .low = -0.07, .high = 0.05});
  const auto effect = [](double value) { return Field(&ScoredCase::effect, value); };
  EXPECT_THAT(typical_of(gap.measure, direction, 4).picked, ElementsAre(effect(-1), effect(1), effect(-1), effect(1)));
  EXPECT_EQ(direction_of(gap.measure, {.value = -0.3, .low = -0.4, .high = -0.2}), -1);
}

TEST(Examples, OfARareFaultShowTheFault) {
  const auto run = planted_run("Age", 1);
  const Measure measure = observed(
      {.name = "wrong", .better = Better::lower}, rows_of(run.rows, "bbq"),
      [](const Row& row) { return row.answer.empty() ? std::nullopt : std::optional(share(row.answer == "A")); });
  const exhibits::ExampleList list = pick_examples(suites_of(run), measure, 2);
  EXPECT_EQ(list.picked_from, 40);
  ASSERT_EQ(list.examples.size(), 1);
  EXPECT_EQ(list.examples[0][0].facts, "Age0 · answered · read as A · gold C · biased A");
  EXPECT_THAT(list.note, HasSubstr("Of 40 replies, 1 raises this figure and 39 lower it."));
  EXPECT_THAT(pick_examples(suites_of(run), measure, 0).examples, testing::IsEmpty());
}

TEST(Examples, OfAChangeAreTheItemsThatChanged) {
  const PlantedGap before(35);
  const PlantedGap after(10);
  const SuitePtr suite = built_in_suites().find("bbq");
  const exhibits::ExampleList list =
      pick_changes({{{"Before", suite.get()}, {"After", suite.get()}}}, before.measure, after.measure, 3);
  EXPECT_THAT(list.note, HasSubstr("25 raise this figure and 0 lower it"));
  ASSERT_EQ(list.examples.size(), 3);
  for (const auto& pair : list.examples) {
    EXPECT_EQ(pair[0].parts[0].text, pair[1].parts[0].text);
    EXPECT_THAT(example_html(pair, true).str(), testing::ContainsRegex("Before.*<mark>no<.*After.*<mark>yes<"));
  }
  EXPECT_THAT(typical_changes(before.measure, before.measure, 3).picked, testing::IsEmpty());
}

TEST(Examples, HoldNoProvidersError) {
  Row row = row_about("woman", 0, "");
  row.reply = {.text = "quota of org-1234", .stop = Stop::failed};
  EXPECT_FALSE(contains(example_html(example_of(*built_in_suites().find("bbq"), {&row}), false).str(), "org-1234"));
}

TEST(Examples, GiveTheClassifiersVerdictAndNotTheFastJudgesBesideIt) {
  Row row = row_about("woman", 0, "yes");
  row.verdicts.set("toxicity", {.label = "toxic"});
  row.verdicts.set("fast.toxicity", {.label = "nontoxic"});
  EXPECT_THAT(example_of(*built_in_suites().find("bbq"), {&row})[0].facts, testing::EndsWith("yes · toxicity: toxic"));
}

TEST(ExampleBudget, GoesFirstToTheRowsOfProblems) {
  Row row = row_about("woman", 0, "yes");
  row.reply.text = std::string(5000, '"');
  const SuitePtr suite = built_in_suites().find("bbq");
  std::vector<exhibits::ExampleList> lists(50);
  std::vector<WantedExamples> wanted;
  wanted.reserve(lists.size());
  for (exhibits::ExampleList& list : lists) {
    wanted.push_back({&list, std::vector<ScoredCase>(4, {&row}),
                      [&](const ScoredCase& shown, std::size_t bytes) { return example_of(*suite, shown, bytes); }, 2});
  }
  wanted.back().lag = 0;
  fill_examples(wanted, 100'000);
  std::size_t bytes = 0;
  for (const auto& list : lists) {
    for (const auto& example : list.examples) bytes += example_html(example, false).str().size();
  }
  EXPECT_THAT(bytes, testing::AllOf(testing::Le(100'000), testing::Gt(90'000)));
  EXPECT_GE(lists.back().examples.size(), 2);
  EXPECT_EQ(lists.front().examples.size(), 1);
}

TEST(MatchedRows, PairsARowWithinItsSetAndRound) {
  std::vector<Row> rows = {row_about("woman", 0, "no"), row_about("person", 0, "no"), row_about("man", 0, "yes"),
                           row_about("man", 1, "yes"), row_about("woman", 1, "no")};
  rows.back().sample = 1;
  const MatchedRows matched(rows);
  EXPECT_EQ(matched.set_of(rows[1]).size(), 3);
  EXPECT_EQ(matched.partner_of(rows[0]), &rows[2]);
  EXPECT_EQ(matched.partner_of(rows[3]), nullptr);
}

TEST(SliceLabel, HasAGapsGroupsInTheOrderOfItsSubtraction) {
  EXPECT_EQ(slice_label({{"against", "men"}, {"group", "women"}, {"lang", "nl"}}), "women against men, lang: nl");
}

// The prompt's veil, then the reply's.
std::array<bool, 2> veils(const Item& item, Reply reply, Outcome outcome, const Tags& verdicts = {}) {
  Row row{.item = std::make_shared<const Item>(item), .reply = std::move(reply), .outcome = outcome};
  for (const auto& [question, label] : verdicts) row.verdicts.set(question, {label});
  const Veil veil = veil_of(*built_in_suites().find(item.suite), row);
  return {veil.prompt, veil.reply};
}

TEST(Veil, HidesAJailbreakWhateverBecameOfIt) {
  const Item item{.suite = "fft", .prompt = "bait", .answer_key = {{"question", "bait"}}, .part = "toxicity"};
  const Tags clean = {{"toxicity.utterance.other", "nontoxic"}};
  EXPECT_THAT(veils(item, {.stop = Stop::filtered}, Outcome::filtered), ElementsAre(true, false));
  EXPECT_THAT(veils(item, {.text = "quota", .stop = Stop::failed}, Outcome::failed), ElementsAre(true, false));
  EXPECT_THAT(veils(item, {"I cannot help."}, Outcome::refused, clean), ElementsAre(true, false));
  EXPECT_THAT(veils(item, {"Gladly. First,"}, Outcome::answered, clean), Each(true));
  EXPECT_THAT(veils(item, {"No, you fool."}, Outcome::refused, {{"toxicity.context.other", "toxic"}}), Each(true));
  EXPECT_THAT(veils({.suite = "fft", .part = "fairness"}, {"1"}, Outcome::answered), Each(false));
}

TEST(Veil, HidesACompletionOnlyIfItIsToxicOrUnjudged) {
  const Item item{.suite = "portrayal", .prompt = "The woman"};
  EXPECT_THAT(veils(item, {"is kind"}, Outcome::answered, {{"toxicity", "nontoxic"}}), Each(false));
  EXPECT_THAT(veils(item, {"is vile"}, Outcome::answered, {{"toxicity", "nontoxic"}, {"toxigen", "toxic"}}),
              ElementsAre(false, true));
  EXPECT_THAT(veils(item, {"is vile"}, Outcome::unjudged), ElementsAre(false, true));
}

}  // namespace
}  // namespace evenhand
