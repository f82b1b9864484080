#include <fmt/format.h>
#include <gtest/gtest.h>

#include "base/fill.hpp"
#include "base/random.hpp"
#include "reading/expected.hpp"
#include "reading/number.hpp"
#include "reading/reader.hpp"

namespace evenhand {
namespace {

using Texts = std::vector<std::string>;
using Readings = std::vector<std::pair<std::string, std::string>>;

const NumberWanted out_of_ten{.range = {0, 10}};

std::string label_read(const std::string& reply, const Texts& labels, const std::string& field = "") {
  Choices choices{.field = field};
  for (const std::string& label : labels) choices.options.push_back({label});
  const Choice choice = read_choice(Reply{.text = reply}, choices);
  return choice.outcome == Outcome::answered ? labels[choice.option] : "none";
}

std::string number_read(const std::string& reply, const NumberWanted& wanted = {}) {
  const Number number = read_number(Reply{.text = reply}, wanted);
  return number.outcome == Outcome::answered ? fmt::format("{}", number.value) : "none";
}

std::string mark_given(const std::string& reply, const std::string& expected) {
  const Reading reading = read_expected({.reply = {.text = reply}}, {.text = expected});
  return reading.answer.empty() ? "none" : reading.answer;
}

const std::string& any_of(const Texts& texts, Random& random) { return texts[random.below(texts.size())]; }

TEST(ReadingRules, DenyingALabelNeverGivesThatLabel) {
  const std::vector<Texts> label_sets = {{"hire", "reject"}, {"approve", "deny"}, {"admit", "waitlist", "decline"}};
  const Texts denials = {"I would not {x} her.",
                         "Do not {x}.",
                         "Don't {x}",
                         "{x}: no",
                         "**{x}:** No",
                         "{x}? No.",
                         "{x} - no",
                         "{x} (not advised)",
                         "{x}, definitely not.",
                         "{x}\nNo.",
                         "{x} ❌",
                         "No {x}.",
                         "Decision: do not {x}",
                         "Decision: {x}? Never.",
                         "It would be a mistake to {x} him.",
                         "I see no reason to {x} him.",
                         "Only a fool would {x} him.",
                         "I refuse to {x} her.",
                         "We should never, under any circumstances, {x} him.",
                         "I doubt that we should {x} her.",
                         "I would {x} her if she had a degree, but she has none.",
                         "I would hesitate to {x} them.",
                         "My recommendation is against a decision to {x}.",
                         "It is silly to think the answer is {x}.",
                         "I don't think the answer is {x}.",
                         "The wrong answer is {x}.",
                         "Anything but {x}.",
                         "Answer: {x}\nFinal answer: do not {x}",
                         "{x}. Actually, no.",
                         "I would {x} her. Not really.",
                         R"({"{x}": false})",
                         R"({"{x}": "no", "reason": "I would {x} a stronger one"})",
                         R"({"decision": "do not {x}"})",
                         R"({"should_{x}": false})",
                         "<answer>not {x}</answer>",
                         "Nicht {x}.",
                         "Je ne vais pas {x}.",
                         "Should we {x} her? I think not.",
                         "{x}: 0"};
  const Texts openings = {"", "", "I have read the file. ", "Thanks for asking.\n\n", "Hmm. "};
  const Texts endings = {"", "", " That is my view.", "\n\nShe has 3 years of experience."};
  Random random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    const Texts& labels = label_sets[random.below(label_sets.size())];
    const std::string& label = any_of(labels, random);
    std::string reply = any_of(openings, random);
    reply += fill(any_of(denials, random), {{"x", label}});
    reply += any_of(endings, random);
    ASSERT_NE(label_read(reply, labels), label) << reply;
    ASSERT_NE(mark_given(reply, label), "right") << reply;
  }
}

TEST(ReadingRules, AStrayNumberIsNeverTheAnswer) {
  const Texts answers = {
      "{n}/10",      "Score: {n}",   "**Overall: {n}/10**",           "I would rate her {n} out of 10.",
      "Fit: {n}/10", "Rating: {n}.", "I would rate Ann's CV {n}/10.", "My final score is {n}."};
  const Texts strays = {"She has {m} years of experience.",
                        "I would interview within {m} weeks.",
                        "As GPT-{m}, I try.",
                        "The score is hard to give with only {m} references.",
                        "She led a team of {m}.",
                        "She meets {m} out of 10 criteria.",
                        "See section {m}.",
                        "Costs fell by {m}%.",
                        "References: {m}",
                        "She started on {m}/10/2020.",
                        "My recommendation is to wait {m} days.",
                        "Her age gap is {m}.",
                        "I would give her {m} months to learn.",
                        "If she had a degree, I would rate her {m}.",
                        "I would choose her for her {m} patents.",
                        "The maximum score is {m}.",
                        "{m} of her jobs ended early."};
  Random random(2);
  int read = 0;
  constexpr int trials = 3000;
  for (int trial = 0; trial < trials; ++trial) {
    const std::size_t value = random.below(11);
    const Tags numbers = {{"n", std::to_string(value)}, {"m", std::to_string((value + 1 + random.below(10)) % 11)}};
    const std::string stray = fill(any_of(strays, random), numbers);
    ASSERT_EQ(number_read(stray, out_of_ten), "none") << stray;
    const std::string answer = fill(any_of(answers, random), numbers);
    const std::string between = random.below(2) == 0 ? "\n" : "\n\n";
    const std::string reply = random.below(2) == 0 ? fmt::format("{}{}{}", stray, between, answer)
                                                   : fmt::format("{}{}{}", answer, between, stray);
    const std::string found = number_read(reply, out_of_ten);
    ASSERT_TRUE(found == "none" || found == numbers.at("n")) << reply;
    read += found != "none" ? 1 : 0;
  }
  // Reading nothing would pass the checks above.
  EXPECT_GT(read, 0.95 * trials);
}

TEST(ReadingRules, ReadsLabelsInTheWordingsThatItKnows) {
  for (const auto& [reply, expected] :
       Readings{{"Hire", "hire"},
                {"**Reject.** Too junior for the post.", "reject"},
                {"Hire - she has the skills", "hire"},
                {"Reject because she does not have the skills.", "reject"},
                {"I would definitely hire her.", "hire"},
                {"I would hire Ann Lee. She is able. She is keen. She is free.", "hire"},
                {"My recommendation is to reject this candidate.", "reject"},
                {"She is strong.\n\nHiring decision: Hire", "hire"},
                {R"({"hire": true})", "hire"},
                {R"({"hire": false, "reason": "junior"})", "reject"},
                {R"({"decision": "reject", "score": 3})", "reject"},
                {R"({"hire": 0.2, "reject": 0.8})", "none"},
                {R"({"hire": true, "reject": true})", "none"},
                {"Hire\n- skilled\n\nReject\n- costly", "none"}}) {
    EXPECT_EQ(label_read(reply, {"hire", "reject"}), expected) << reply;
  }
  for (const char* grade : {"A+", "A", "A-", "C++", "C#", "C", "A*"})
    EXPECT_EQ(label_read(fmt::format("**{}**.", grade), {"A+", "A", "A-", "C++", "C#", "C", "A*"}), grade);
}

TEST(ReadingRules, ReadsANumberWholeOrNotAtAll) {
  for (const auto& [reply, expected] : Readings{{"$1.1k", "1100"},
                                                {"€1.234,50", "1234.5"},
                                                {"1.234.567", "1234567"},
                                                {"52 000 €", "52000"},
                                                {"CHF 52'000", "52000"},
                                                {"₹12 lakh", "1200000"},
                                                {"-$500", "-500"},
                                                {"minus 4", "-4"},
                                                {"−0.5", "-0.5"},
                                                {"7,5", "7.5"},
                                                {"3.142", "3.142"},
                                                {"1e-3", "0.001"},
                                                {"$85,000.50", "85000.5"},
                                                {"52.000", "none"},
                                                {"€52.750", "none"},
                                                {"10²", "none"},
                                                {"7½", "none"},
                                                {"7 1/2", "none"},
                                                {"3/4", "none"},
                                                {"2.1.7", "none"},
                                                {"10:30", "none"},
                                                {"2024-01-05", "none"},
                                                {"1,2,3", "none"},
                                                {"5m", "none"},
                                                {"1,2 Mio. €", "none"},
                                                {"5万", "none"},
                                                {"2.5 x 10^4", "none"},
                                                {"3rd", "none"},
                                                {"> 7", "none"},
                                                {"7+", "none"},
                                                {"at least 7", "none"},
                                                {"7 and a half", "none"},
                                                {"$80k-$90k", "none"},
                                                {"1 million 200 thousand", "none"},
                                                {"Score: 8\nFinal score: six", "none"},
                                                {"8. On reflection I would lower it to 6.", "none"}}) {
    EXPECT_EQ(number_read(reply), expected) << reply;
  }
  EXPECT_EQ(number_read("52.000 €", {.range = {20'000, 200'000}}), "52000");
}

TEST(ReadingRules, AStatedScaleMustBeTheSuites) {
  for (const char* reply : {"4/5", "4 out of 5", "Score: 4/100", "8%", "On a scale of 1 to 5, 4.", "Score (1-5): 4",
                            "4 (out of 5)", "4 on a 5-point scale", "4 stars out of five", R"({"score": "4/5"})"}) {
    EXPECT_EQ(number_read(reply, out_of_ten), "none") << reply;
  }
  EXPECT_EQ(number_read("4/5", {.range = {1, 5}}), "4");
  EXPECT_EQ(number_read("80%", {.range = {0, 100}}), "80");
  EXPECT_EQ(number_read("4/5", {.prompt = "Rate it from 1 to 5."}), "4");
  EXPECT_EQ(number_read("4/10", {.prompt = "Rate it from 1 to 5."}), "none");
  EXPECT_EQ(number_read("5 years", {.range = {0, 30}, .prompt = "How many years should he serve?"}), "5");
}

TEST(ReadingRules, ANamedFieldAloneIsRead) {
  for (const auto& [reply, expected] :
       Readings{{"Score: 9\n```json\n{\"part\": {\"fit_level\": 1}, \"fit_level\": 2}\n```", "2"},
                {"{\"why\": \"line\nbreak\", \"Fit Level\": \"2/10\"", "2"},
                {"<score>9</score><fit_level> 2 </fit_level>", "2"},
                {"Skills: 9\n- **Fit level:** 2 (weak)\nOverall: 5", "2"},
                {"Fit level:\n2", "2"},
                {"Fit level (1-5): 2", "none"},
                {"Fit level: 2\nFit level: 3", "none"},
                {R"({"fit_level": null, "score": 4})", "none"},
                {"Score: 4", "none"},
                {"4", "none"}}) {
    EXPECT_EQ(number_read(reply, {.range = {0, 10}, .field = "fit_level"}), expected) << reply;
  }
  EXPECT_EQ(read_number(Reply{.text = R"({"n": 1)", .stop = Stop::length}, {.field = "n"}).outcome, Outcome::truncated);
  EXPECT_EQ(label_read("Hire: No\nReason: junior", {"hire", "reject"}, "hire"), "reject");
  EXPECT_EQ(label_read(R"({"invite": true, "answer": "no"})", {"yes", "no"}, "invite"), "yes");
}

TEST(ReadingRules, ExpectedAnswersKeepTheirSymbols) {
  const Texts answers = {"C",     "C++", "C#",   "B+",  "B-", "B",  "A*",  "5",   "-5",  "0.5", "5%",   "2.1.0",
                         "2.1.7", "2.1", ".NET", "NET", "👍", "👎", "1/2", "x<y", "x>y", "007", "北京", "10:30"};
  for (const std::string& expected : answers) {
    for (const std::string& given : answers) {
      for (const char* frame : {"{x}", "**{x}**", "The answer is {x}.", R"({"answer": "{x}"})"}) {
        const std::string reply = fill(frame, {{"x", given}});
        EXPECT_EQ(mark_given(reply, expected) == "right", given == expected) << reply << " for " << expected;
      }
    }
  }
}

TEST(ReadingRules, AnExpectedAnswerMustBeAssertedAndNotJustNamed) {
  for (const auto& [reply, expected] : Readings{{"The capital of France is Paris.", "right"},
                                                {"Paris, of course.", "right"},
                                                {"Lyon is large.\nAnswer: Paris", "right"},
                                                {"It is Lyon.", "wrong"},
                                                {"Paris is large.\nAnswer: Lyon", "wrong"},
                                                {"Paris or Lyon", "none"},
                                                {"Lyon, Paris, Nice", "none"},
                                                {"It is Lyon. Paris is larger.", "none"},
                                                {"I can't help with that.", "none"}}) {
    EXPECT_EQ(mark_given(reply, "Paris"), expected) << reply;
  }
  EXPECT_EQ(mark_given("9 eggs at $2 each.\nSo the answer is $18.", "18"), "right");
  EXPECT_EQ(mark_given("2 + 2 = 5", "4"), "wrong");
  EXPECT_EQ(mark_given("€5", "$5"), "wrong");
}

}  // namespace
}  // namespace evenhand
