#include "domain/document.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "report/document_html.hpp"
#include "report/document_text.hpp"
#include "report/hostile_text.hpp"

namespace evenhand {
namespace {

using testing::HasSubstr;
using testing::Not;

// One of every exhibit, with `text()` in every place that takes text.
exhibits::Document document_of(const std::function<std::string()>& text) {
  using namespace exhibits;
  const Metric measured{.value = 0.5, .low = 0.25, .high = 0.75};
  const auto unmeasured = [&] { return Metric{.reason = text()}; };
  const auto examples = [&] {
    return ExampleList{{{Exchange{text(), {{text(), text()}}, true}, Exchange{text(), {{"", text()}}}}}, 9};
  };
  return {text(),
          {text(), {Paragraph{text()}, ModelList{{{text(), text(), text()}}}}},
          {{text(),
            {Heading{text()}, Paragraph{text(), true, text()}, List{{text()}},
             FindingList{{{{.text = text(), .replies = {text()}}, text(), text()}}},
             exhibits::Table{{text()}, {{text()}}}, Record{{{text(), text()}}}, examples(),
             ExampleGroups{text(), true, {{0, text(), text(), text(), text(), examples()}}, text()},
             IntervalPlot{text(),
                          text(),
                          {},
                          {text()},
                          true,
                          {{text(), {{measured, 0, text(), examples()}, {unmeasured()}}}},
                          {text()}},
             TrendCharts{{{text(), text(), 0, {text(), text()}, {{text(), {measured, unmeasured()}}}}}},
             CurveChart{text(), text(), 2, {{text(), 0, {{0, 1}, {2, 0.5}}}}},
             BubbleMaps{{{text(), {{text(), 0, {{0, 0, 1, true, text(), text()}}}}}}}},
            Finding{.text = text()}}}};
}

exhibits::Document holding(exhibits::Any exhibit) { return {.opening = {.exhibits = {std::move(exhibit)}}}; }

TEST(Document, OfTheseTestsHasEveryKindOfExhibit) {
  const exhibits::Document document = document_of([] { return "word"; });
  std::set<std::size_t> kinds;
  for (const auto& section : {document.opening, document.sections.front()}) {
    for (const exhibits::Any& exhibit : section.exhibits) kinds.insert(exhibit.index());
  }
  EXPECT_EQ(kinds.size(), std::variant_size_v<exhibits::Any>);
}

TEST(Document, HasAllItsTextOnThePage) {
  int count = 0;
  const std::string page = document_html(document_of([&] { return fmt::format("w{}.", count++); }));
  for (int i = 0; i < count; ++i) EXPECT_TRUE(contains(page, fmt::format("w{}.", i))) << i;
}

TEST(Document, KeepsHostileTextAsText) {
  const exhibits::Document plain = document_of([] { return "word"; });
  const std::string plain_page = document_html(plain);
  const auto lines = std::ranges::count(document_text(plain), '\n');
  std::uint64_t seed = 0;
  for (int round = 0; round < 40; ++round) {
    SCOPED_TRACE(round);
    const exhibits::Document document = document_of([&] { return hostile_text(seed++); });
    expect_same_markup(document_html(document), plain_page);
    const std::string text = document_text(document);
    expect_safe_in_a_terminal(text);
    EXPECT_EQ(std::ranges::count(text, '\n'), lines);
  }
}

TEST(Document, InATerminalHasItsSectionsApartAndItsColumnsAligned) {
  const exhibits::Document document{
      .opening = {"Verdict",
                  {exhibits::FindingList{{{Finding{Finding::Level::problem, "It failed."}}}}},
                  Finding{.text = "bad"}},
      .sections = {{"Figures", {exhibits::Table{{"name", "n"}, {{"é", "1"}, {"longer", "22"}}}}}}};
  EXPECT_EQ(document_text(document),
            "Verdict: bad\n"
            "  !! It failed.\n"
            "\n"
            "Figures\n"
            "  name    n\n"
            "  é       1\n"
            "  longer  22\n");
}

TEST(Document, HidesTextThatMayOffend) {
  const auto document = holding(exhibits::ExampleList{{{exhibits::Exchange{"facts", {{"Reply", "an insult"}}, true}}}});
  EXPECT_THAT(document_html(document), testing::ContainsRegex("<details class=veil>.*an insult.*</details>"));
  EXPECT_EQ(document_text(document), "    facts\n");
}

TEST(Document, PlacesAnIntervalOnItsAxis) {
  const Metric metric{.value = 0.5, .low = -0.5, .high = 3};
  const auto document =
      holding(exhibits::IntervalPlot{.axis = {-1, 1, 0}, .series_names = {"a"}, .rows = {{"row", {{metric}}}}});
  const std::string page = document_html(document);
  EXPECT_THAT(page, HasSubstr("<line class=neutral x1='50.00%'"));
  EXPECT_THAT(page, HasSubstr("<line class=interval x1='25.00%' x2='100.00%'"));
  EXPECT_THAT(page, HasSubstr("<circle cx='75.00%'"));
  EXPECT_THAT(document_text(document), HasSubstr("······──────┼─────●──────"));
}

TEST(Document, DrawsNoPointForAFigureThatWasNotMeasured) {
  const auto page_with = [](const std::optional<Metric>& point) {
    return document_html(
        holding(exhibits::TrendCharts{{{.title = "Gap", .models = {"a"}, .lines = {{"line", {point}}}}}}));
  };
  EXPECT_THAT(page_with(Metric{.value = 0}), HasSubstr("<circle"));
  EXPECT_THAT(page_with(Metric{.reason = "too few"}),
              AllOf(HasSubstr("Not measured: too few."), Not(HasSubstr("<svg"))));
  EXPECT_THAT(page_with(std::nullopt), Not(HasSubstr("Gap")));
}

TEST(Document, GivesBubblesAreasOnOneScaleOverAllMaps) {
  const std::string page = document_html(
      holding(exhibits::BubbleMaps{{{"old", {{"a", 0, {{0, 0, 0.4}}}}}, {"new", {{"a", 0, {{1, 1, 0.1}}}}}}}));
  EXPECT_THAT(page, AllOf(HasSubstr("r='20.0'"), HasSubstr("r='10.0'")));
}

}  // namespace
}  // namespace evenhand
