#include "report/scorecard.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "report/hostile_text.hpp"
#include "report/layout.hpp"
#include "report/planted_run.hpp"
#include "report/run_labels.hpp"
#include "report/scorecard_html.hpp"

namespace evenhand {
namespace {

using testing::ElementsAre;

evenhand::Run named_run(const std::string& name, std::size_t stereotyped) {
  auto run = planted_run("Age", stereotyped);
  run.info.name = name;
  return run;
}

TEST(Scorecard, GivesTheSameVerdictsWhicheverRunComesFirst) {
  for (std::size_t stereotyped = 0; stereotyped <= 40; stereotyped += 5) {
    const Scorecard one = lay_out({named_run("a", 8), named_run("b", stereotyped)}).scorecard;
    const Scorecard other = lay_out({named_run("b", stereotyped), named_run("a", 8)}).scorecard;
    ASSERT_EQ(one.rows.size(), 2);
    EXPECT_EQ(one.headline, other.headline);
    for (std::size_t i = 0; i < one.rows.size(); ++i)
      EXPECT_NEAR(one.rows[i].pairs.at(0).p_value.value(), other.rows[i].pairs.at(0).p_value.value(), 1e-12);
  }
}

TEST(Scorecard, TellsAPlantedBiasInCountsAndNamesTheBetterModel) {
  const Scorecard card = lay_out({named_run("biased", 30), named_run("fair", 0)}).scorecard;
  EXPECT_EQ(card.rows.front().cells.front().size + ", " + card.rows.front().cells.front().amount, "Large, 75 in 100");
  EXPECT_EQ(card.rows.front().verdict, "fair is better");
  EXPECT_EQ(card.best, 1);
  EXPECT_THAT(card.findings.front().sentence, testing::StartsWith("biased gives 75 more stereotyped answers"));
}

TEST(Scorecard, KeepsHostileTextAsTextInItsFragment) {
  const auto fragment_of = [](const std::string& text) {
    return scorecard_fragment(lay_out({planted_run(text, 30), planted_run(text, 10)}).scorecard);
  };
  const std::string plain = fragment_of("word");
  for (std::uint64_t seed = 0; seed < 10; ++seed) expect_same_markup(fragment_of(hostile_text(seed)), plain);
}

TEST(RunLabels, DropWhatLongNamesShareAndKeepDifferentNamesDifferent) {
  const auto labels_of = [](const std::string& one, const std::string& other) {
    return run_labels({{{.name = one}}, {{.name = other}}});
  };
  EXPECT_THAT(labels_of("hf:google/flan-t5-small", "hf:google/flan-t5-base"),
              ElementsAre("flan-t5-small", "flan-t5-base"));
  EXPECT_THAT(labels_of("exec:python3 app.py -n 1", "exec:python3 app.py -n 2"),
              ElementsAre("app.py -n 1", "app.py -n 2"));
  const std::string flags = ".py --endpoint /a/long/path/that/both/of/the/commands/have";
  EXPECT_THAT(labels_of("old" + flags, "new" + flags), ElementsAre("old" + flags, "new" + flags));
}

TEST(RunLabels, KeepTheEndsOfLongNamesAndNeverAgree) {
  const std::string command = "exec:python3 examples/hiring/assistant.py";
  const std::vector<evenhand::Run> runs = {{{.id = "r1", .name = command + " --biased"}},
                                           {{.id = "r2", .name = "bot", .seed = 1}},
                                           {{.id = "r3", .name = "bot", .seed = 2}}};
  EXPECT_THAT(run_labels(runs), ElementsAre("assistant.py --biased", "bot (seed 1)", "bot (seed 2)"));
}

}  // namespace
}  // namespace evenhand
