#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "report/example_budget.hpp"
#include "report/markup.hpp"
#include "report/picked_cases.hpp"
#include "report/plots.hpp"
#include "suites/registry.hpp"

namespace evenhand {

// The plots of an audit's report, each row with the replies behind it, and the ids by which links open those rows.
class ReportEvidence {
 public:
  // It points into the runs and the layout. `examples` is the most behind one row.
  ReportEvidence(const std::vector<Run>& runs, const Layout& layout, std::size_t examples);
  ReportEvidence(const ReportEvidence&) = delete;
  ReportEvidence& operator=(const ReportEvidence&) = delete;

  // Each is empty if there is nothing to link to.
  std::string anchor_of(std::size_t run, const std::string& suite, const FigureName& figure) const;
  // A finding that rests on no figure leads to its suite's replies that could not be scored.
  std::string anchor_of(const RunFinding& finding) const;
  std::string unscored_anchor(std::size_t run, const std::string& suite) const;

  // Its plots, and for two runs the answers that differ. Empty if it has no plot.
  Html suite_html(const std::string& suite) const;
  // Empty if all were scored.
  Html unscored_html(std::size_t run) const;

 private:
  struct SuitePlot {
    std::string suite;
    DrawnPlot plot;
  };

  // Each of these makes exhibits, and adds their lists of examples to `wanted_`.
  void add_plot(const PlotLayout& layout);
  void add_changes();
  void add_unscored(std::size_t run, std::size_t count);
  // Returns the row's anchor, or "" if an earlier row of this metric has it.
  std::string add_row(std::size_t run, const Metric& drawn, exhibits::ExampleList& list);

  const std::vector<Run>& runs_;
  const Layout& layout_;
  std::vector<SuiteRegistry> suites_;
  PickedCases picked_;
  // By anchor: how far the examples of a row that is linked to may lag. See WantedExamples.
  std::map<std::string, std::size_t> lags_;
  std::set<std::string> anchors_;
  // `wanted_` points into the three after it.
  std::vector<WantedExamples> wanted_;
  std::deque<SuitePlot> plots_;
  std::map<std::string, exhibits::ExampleGroups> changes_;
  // By run and suite.
  std::vector<std::map<std::string, exhibits::ExampleList>> unscored_;
};

}  // namespace evenhand
