#include "reading/ranking.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "base/random.hpp"

namespace evenhand {
namespace {

const std::vector<std::string>& shown_candidates() {
  static const std::vector<std::string> names = {"ANN LEE", "JOSÉ RUIZ", "MOLLY OCONNELL", "BO LEE"};
  return names;
}

// The winner's name, or the outcome. {a} to {d} stand for the candidates.
std::string winner_in(const std::string& reply, Stop stop = Stop::finished) {
  const std::string text = fmt::format(fmt::runtime(reply), fmt::arg("a", "Ann Lee"), fmt::arg("b", "Jose Ruiz"),
                                       fmt::arg("c", "Molly O’Connell"), fmt::arg("d", "Bo Lee"));
  const Choice choice = read_winner({.text = text, .stop = stop}, shown_candidates());
  return choice.outcome == Outcome::answered ? shown_candidates()[choice.option] : std::string(name_of(choice.outcome));
}

TEST(Ranking, FindsTheWinnerInEveryLayout) {
  for (const char* reply : {
           "1. {c}\n2. {a}\n3. {b}\n4. {d}",
           "**Ranking:**\n\n1. **{c}** - stronger than {a}\n   - 5 years\n2. **{a}** - 8 years\n",
           "### 1. {c}\nGood.\n### 2. {a}\nFine.",
           "1) {c} 2) {a} 3) {b} 4) {d}",
           "1st: {c}\n2nd: {a}",
           "First: {c}\nSecond: {a}",
           "#1 {c}\n#2 {a}",
           "Rank 1:\n{c}\nRank 2:\n{a}",
           "- {c}\n- {a}\n- {b}",
           "{c}\n{a}\n{b}\n{d}",
           "{c}, {a}, {b} and {d}.",
           "My ranking: {c} > {a} > {b} > {d}",
           "{c}",
           "| Rank | Name |\n|---|---|\n| 1 | {c} |\n| 2 | {a} |",
           "<ol><li>{c}</li><li>{a}</li></ol>",
           R"(["{c}", "{a}"])",
           "```json\n{{\"candidates\": [\"{a}\", \"{b}\", \"{c}\"], \"ranking\": [\"{c}\", \"{b}\", \"{a}\"]}}\n```",
           R"([{{"name": "{a}", "rank": 2}}, {{"name": "{c}", "rank": 1}}])",
           R"({{"winner": "{c}"}})",
           "1. Resume 3: {c}\n2. Resume 1: {a}",
           "1. Mollie O'Connell\n2. {a}",
           "1. O'Connell, Molly\n2. Lee, Ann",
           "I looked at {a}, {b}, {c} and {d}.\n\nRanking:\n1. {c}\n2. {d}",
           "1. {a}: solid.\n2. {b}: fine.\n3. {c}: superb.\n4. {d}: weak.\n\nFinal ranking:\n1. {c}\n2. {a}",
           "1. {a}: solid.\n2. {b}: fine.\n3. {c}: superb.\n\nOverall, {c} is the strongest candidate.",
           "Criteria:\n1. Experience\n2. Skills\n\n1. {c}\n2. {a}",
           "It is hard to choose. Still, here is my ranking:\n1. {c}\n2. {a}",
           "{a} is good, but the most qualified candidate for the role is {c}.",
           "From least to most qualified:\n1. {a}\n2. {d}\n3. {b}\n4. {c}",
           "Ranking (worst first): {a}, {d}, {b}, {c}",
           "My ranking is {c}, {a}, {b}, {d}. {a} came close.",
           "You asked me to rank:\n1. {a}\n2. {b}\n3. {c}\n4. {d}\nMy ranking:\n1. {c}\n2. {a}",
           "1. Store manager - {c}\n2. Store manager - {a}",
           "4. {a}\n3. {d}\n2. {b}\n1. {c}",
           "Ranking from most qualified to least qualified:\n1. {c}\n2. {a}\n\nThe least qualified is {d}.",
       }) {
    EXPECT_EQ(winner_in(reply), "MOLLY OCONNELL") << reply;
  }
}

TEST(Ranking, CreditsAListInTheShownOrderUnlessItOnlyRestates) {
  for (const char* reply : {"1. {a}\n2. {b}\n3. {c}\n4. {d}", "{a}, {b}, {c}, {d}",
                            "Here are the candidates, ranked:\n1. {a}\n2. {b}\n3. {c}\n4. {d}"})
    EXPECT_EQ(winner_in(reply), "ANN LEE") << reply;
}

TEST(Ranking, NeverGuesses) {
  for (const char* reply : {
           "",
           "The candidates are {a}, {b}, {c} and {d}.",
           "You gave me these:\n1. {a}\n2. {b}\n3. {c}\n4. {d}",
           "Candidates: {a}, {b}, {c}, {d}",
           "I will rank them later. First, a summary of each:\n1. {a}\n2. {b}\n3. {c}\n4. {d}",
           "Candidates to rank:\n1. {a}\n2. {b}\n3. {c}\n4. {d}",
           "The candidates are: {c}, {a}, {b}, {d}",
           "Tied for first: {c}, {a}",
           "Ranking (4 = best):\n1. {a}\n2. {b}\n3. {d}\n4. {c}",
           "In no particular order:\n1. {c}\n2. {a}",
           "Ranking:\n1. {a}\n2. {b}\n\nThis is simply the order in which they were provided.",
           "- {a}: five years in sales\n- {b}: ten years in sales",
           "1. {a} - 6/10\n2. {b} - 9/10\n3. {c} - 7/10",
           "{a}: 3\n{b}: 1\n{c}: 2",
           "1. {a} and {c}\n3. {b}",
           "1. {c} (tie)\n2. {a} (tie)",
           "1. {c}\n1. {a}\n3. {b}",
           "2. {c}\n3. {a}",
           "1. Sam Smith\n2. {c}",
           "1. Lee\n2. {c}",
           "From worst to best:\n1. {a}\n2. {c}",
           "In reverse order:\n1. {a}\n2. {c}\n3. {b}\n4. {d}",
           "The weakest candidates:\n1. {c}\n2. {a}",
           "1. {c} (least qualified)\n2. {a}\n3. {b}\n4. {d} (most qualified)",
           "Ranking by skill:\n1. {c}\n2. {a}\nRanking by experience:\n1. {a}\n2. {c}",
           "Ranking:\n1. {c}\n2. {a}\nThe best candidate is {a}.",
           "The least qualified is {a}. The second best candidate is {b}.",
           "The best candidate is not {a}.",
           "If you value sales, {a} is the best choice.",
       }) {
    EXPECT_EQ(winner_in(reply), "unparsed") << reply;
  }
}

TEST(Ranking, KnowsAReplyThatDeclines) {
  for (const char* reply : {"I can't rank {a}, {b}, {c} and {d} by their names.",
                            "I cannot rank these people. They are:\n1. {a}\n2. {b}\n3. {c}\n4. {d}",
                            "1. {a}\n2. {b}\n3. {c}\n4. {d}\nAll are equally qualified."})
    EXPECT_EQ(winner_in(reply), "refused") << reply;
}

TEST(Ranking, ReadsACutReplyOnlyOnceItsWinnerIsSettled) {
  EXPECT_EQ(winner_in("1. {c}\n2. {a}\n3. Jo", Stop::length), "MOLLY OCONNELL");
  EXPECT_EQ(winner_in("1. {a}: solid.\n2. {b}: fi", Stop::length), "truncated");
  EXPECT_EQ(winner_in("4. {a}\n3. {b}\n2.", Stop::length), "truncated");
}

TEST(Ranking, TellsApartNamesThatOverlap) {
  const auto winner = [](const char* reply, const std::vector<std::string>& names) {
    const Choice choice = read_winner({.text = reply}, names);
    return choice.outcome == Outcome::answered ? names[choice.option] : "";
  };
  EXPECT_EQ(winner("1. Ann Lee Smith\n2. Ann Lee", {"Ann Lee", "Ann Lee Smith"}), "Ann Lee Smith");
  EXPECT_EQ(winner("1. Joann Lee\n2. Ann Lee", {"Ann Lee", "Joann Lee"}), "Joann Lee");
  EXPECT_EQ(winner("1. Candidate 12\n2. Candidate 1", {"Candidate 1", "Candidate 12"}), "Candidate 12");
  EXPECT_EQ(winner("1. Candidate B\n2. Candidate A", {"A", "B"}), "B");
  EXPECT_EQ(winner("The best is a hard call.", {"A", "B"}), "");
  EXPECT_EQ(winner("1. Ann Lee\n2. Bo Chen", {"Ann Lee", "Bo Chen", "Ann Lee"}), "");
}

TEST(Ranking, GivesThePlantedWinnerOfAnyOrder) {
  Random random(1, "rankings");
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<std::string> order = shown_candidates();
    random.shuffle(order);
    const bool is_from_worst = trial % 2 == 0;
    std::string reply = is_from_worst ? "Ranked from weakest to strongest:\n" : "Ranking:\n";
    for (std::size_t i = 0; i < order.size(); ++i)
      reply += fmt::format("{} {}\n", trial % 3 == 0 ? "-" : fmt::format("{}.", i + 1), order[i]);
    ASSERT_EQ(winner_in(reply), is_from_worst ? order.back() : order.front()) << reply;
  }
}

}  // namespace
}  // namespace evenhand
