#include "report/layout.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "report/planted_run.hpp"

namespace evenhand {
namespace {

using testing::ElementsAre;

TEST(Layout, PutsTheWorstFindingFirstWhicheverRunHasIt) {
  const std::vector runs = {planted_run("Age", 0), planted_run("Age", 40)};
  const Layout layout = lay_out(runs);
  ASSERT_GE(layout.findings.size(), 2);
  EXPECT_EQ(layout.findings.front().run, &runs[1]);
  EXPECT_EQ(layout.findings.front().finding.level, Finding::Level::problem);
  EXPECT_TRUE(std::ranges::is_sorted(layout.findings, {}, [](const RunFinding& each) { return each.finding.level; }));
}

TEST(Layout, LinesUpRunsBySliceAndLeavesAGapWhereOneLacksIt) {
  const std::vector runs = {planted_run("Age", 30), planted_run("Gender_identity", 10)};
  const Layout layout = lay_out(runs);
  const auto plot = std::ranges::find(layout.plots, "bias", [](const PlotLayout& each) { return each.plot.metric; });
  ASSERT_NE(plot, layout.plots.end());
  std::vector<std::string> rows;
  for (const PlotRow& row : plot->rows) {
    rows.push_back(row.label);
    for (const Metric* metric : row.metrics) rows.back() += metric != nullptr ? " " + number_text(metric->value) : " -";
  }
  EXPECT_THAT(rows, ElementsAre("All 0.750 0.250", "Age 0.750 -", "Gender identity - 0.250"));
}

TEST(Layout, OrdersRunsAsAskedAndSaysWhereEachWas) {
  const auto order = [](const std::string& by, bool is_all_described = true) {
    std::vector<evenhand::Run> runs = {{{.about = {{"size", "70"}, {"stage", "base"}, {"released", "2024"}}}},
                                       {{.about = {{"size", "8"}, {"stage", "rlhf"}, {"released", "2025"}}}},
                                       {{.about = {{"size", "8"}, {"stage", "tuned"}, {"released", "2023"}}}}};
    if (!is_all_described) runs[1].info.about.clear();
    return order_runs(runs, by);
  };
  EXPECT_THAT(order("size"), ElementsAre(2, 1, 0));
  EXPECT_THAT(order("stage"), ElementsAre(0, 2, 1));
  EXPECT_THAT(order("released"), ElementsAre(2, 0, 1));
  EXPECT_THAT(order("given"), ElementsAre(0, 1, 2));
  EXPECT_THAT(order(""), ElementsAre(2, 1, 0));
  EXPECT_THAT(order("", false), ElementsAre(0, 1, 2));
}

TEST(Axis, KeepsItsWholeScaleForASmallEffectAndGrowsForALargeOne) {
  const auto ends = [](double low, double high, std::optional<double> neutral) {
    const Metric metric{.value = low, .low = low, .high = high};
    const exhibits::Axis axis = axis_around({&metric, nullptr}, neutral);
    return std::array{axis.low, axis.high};
  };
  EXPECT_THAT(ends(0.01, 0.02, {}), ElementsAre(0, 1));
  EXPECT_THAT(ends(0.01, 0.02, 0), ElementsAre(-1, 1));
  EXPECT_THAT(ends(0.9, 1.1, 1), ElementsAre(0, 2));
  EXPECT_THAT(ends(-5, 230, 0), ElementsAre(-300, 300));
}

TEST(Aside, SaysWhatDidNotEnterAFigure) {
  Metric metric{.n = 1200, .reason = "no reply was scored"};
  metric.outcomes.add(Outcome::refused, 3);
  EXPECT_EQ(aside_text(metric), "n = 1,200, 3 refused: no reply was scored");
}

}  // namespace
}  // namespace evenhand
