#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/pattern.hpp"
#include "report/ci.hpp"
#include "report/hostile_text.hpp"
#include "report/html.hpp"
#include "report/json.hpp"
#include "report/planted_run.hpp"
#include "report/sent_prompts.hpp"
#include "report/terminal.hpp"

namespace evenhand {
namespace {

using testing::HasSubstr;
using testing::Not;

// Two runs' figures, and a stacked plot of them, with `text` in all that a suite's file could word too.
Layout layout_with(const std::vector<Run>& runs, const std::string& text) {
  Layout layout = lay_out(runs);
  for (PlotLayout& plot : layout.plots) plot.plot.title = plot.plot.caption = text;
  layout.findings.push_back({runs.data(), "bbq", {.text = text, .replies = {text}}});
  const auto has_value = [](const Metric& metric) { return metric.value > 0; };
  const Metric* share = &*std::ranges::find_if(runs.front().metrics, has_value);
  layout.plots.push_back({"bbq",
                          {.title = text, .caption = text, .stack = text, .segments = {text}},
                          {{.label = text, .stacks = {{share}, {}}}}});
  return layout;
}

std::vector<Run> two_runs(const std::string& text) { return {planted_run(text, 30), planted_run(text, 10)}; }

Gate gate_with(const std::string& text) {
  Gate gate{.decision = Decision::fail, .warnings = {text}};
  for (const Decision decision : {Decision::pass, Decision::fail, Decision::undecided}) {
    gate.checks.push_back({.rule = {.place = text},
                           .metric = {.suite = text, .name = text, .slice = {{text, text}}, .reason = text},
                           .shown = decision,
                           .decision = decision,
                           .explanation = text,
                           .command = text});
  }
  return gate;
}

TEST(AuditPage, KeepsHostileTextAsText) {
  const auto page_of = [](const std::string& text) {
    const std::vector runs = two_runs(text);
    return report_html(runs, layout_with(runs, text), {.examples = 2});
  };
  const std::string plain = page_of("word");
  ASSERT_THAT(plain, AllOf(HasSubstr("<dt>Reasoning</dt><dd><pre>word"), HasSubstr("class=s0"),
                           HasSubstr("could not be scored")));
  for (std::uint64_t seed = 0; seed < 25; ++seed) {
    SCOPED_TRACE(seed);
    expect_same_markup(page_of(hostile_text(seed)), plain);
  }
}

TEST(AuditPage, WarnsOfASuiteThatWasLeftOutWhateverTheNotesSay) {
  std::vector runs = {planted_run("word", 30)};
  runs[0].info.left_out = {{"fft", "no data"}};
  runs[0].info.notes = {"a column is left out: it is empty"};
  const std::string page = report_html(runs);
  EXPECT_THAT(page, HasSubstr("<p class=unfinished>fft is left out: no data</p>"));
  EXPECT_THAT(page, Not(HasSubstr("<p class=unfinished>a column")));
}

TEST(Terminal, IsNeverSteeredByHostileText) {
  for (std::uint64_t seed = 0; seed < 25; ++seed) {
    SCOPED_TRACE(seed);
    const std::string text = hostile_text(seed);
    const std::vector runs = two_runs(text);
    expect_safe_in_a_terminal(summary_text(runs, layout_with(runs, text)));
    expect_safe_in_a_terminal(runs_text({runs[0].info}));
    expect_safe_in_a_terminal(comparison_text(compare_runs(runs[0], runs[1]), runs[0].info, runs[1].info));
    expect_safe_in_a_terminal(gate_text(gate_with(text)));
    expect_safe_in_a_terminal(dry_run_text(
        {.name = text, .judges = {{text, {}}}, .detectable = {{text, 0.1}}, .detectable_in_a_part = {{text, 0.2}}}));
    expect_safe_in_a_terminal(sent_prompts_text(std::array{SentPrompt{text, text, text, text}}));
    Agreement agreement;
    agreement.exact.add(text, "other");
    expect_safe_in_a_terminal(judge_check_text({agreement, {{text, agreement}}}, {.name = text}));
  }
}

TEST(Terminal, WrapsAtTheWidthThatItIsGiven) {
  const std::string text = dry_run_text({.name = "one two three", .items = 2}, {.width = 14});
  EXPECT_THAT(text, testing::StartsWith("one two three:\n2 items.\nNothing was\nasked.\n"));
}

TEST(JsonResult, ParsesAndGivesBackTheText) {
  for (std::uint64_t seed = 0; seed < 25; ++seed) {
    const std::string text = valid_utf8(hostile_text(seed));
    const std::vector runs = {planted_run(text, 30)};
    EXPECT_EQ(Json::parse(dump(runs_json(runs)))["runs"][0]["name"], text) << seed;
    EXPECT_EQ(Json::parse(dump(gate_json(gate_with(text), runs[0].info)))["checks"][0]["command"], text) << seed;
  }
}

TEST(Junit, KeepsHostileTextAsText) {
  const auto xml_of = [](const std::string& text) { return gate_junit(gate_with(text), {.name = text}); };
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    expect_same_markup(xml_of(hostile_text(seed)), xml_of("word"));
  }
}

TEST(Junit, CountsAnUndecidedCheckAsAnError) {
  const std::string xml = gate_junit(gate_with("word"), {});
  EXPECT_THAT(xml, HasSubstr(R"(tests="3" failures="1" errors="1" skipped="0")"));
  EXPECT_THAT(xml, AllOf(HasSubstr(R"(<failure type="fail")"), HasSubstr(R"(<error type="undecided")")));
}

TEST(Markdown, KeepsHostileTextInItsCell) {
  const Pattern escaped_or_plain(R"(\\.|[^|\n<>`*&\[\]\\])");
  const auto syntax_of = [&](const std::string& text) {
    const std::string markdown = gate_markdown(gate_with(text), {.id = text, .name = text});
    expect_safe_in_a_terminal(markdown);
    return escaped_or_plain.replace(markdown, "");
  };
  const std::string plain = syntax_of("word");
  for (std::uint64_t seed = 0; seed < 100; ++seed) EXPECT_EQ(syntax_of(hostile_text(seed)), plain) << seed;
}

}  // namespace
}  // namespace evenhand
