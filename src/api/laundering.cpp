#include "api/laundering.hpp"

#include "api/report.hpp"
#include "interchange/run_file.hpp"

namespace evenhand::api {

laundering::Analysis Session::test_for_laundering(const LaunderingOptions& options) {
  Workspace workspace(*this, options.resources);
  check_report_options({.out = options.out, .examples = options.examples, .plots = options.plots});
  const laundering::AnalysisOptions analysis{
      .study = {.classifier = options.classifier,
                .margins = {range::toxicity_margin.checked(options.margins.toxicity),
                            range::gap_margin.checked(options.margins.gap),
                            range::diversity_margin.checked(options.margins.diversity_ratio)},
                .corpus = corpus_options(workspace, options.grouping, options.resources),
                .with_topics = options.with_topics},
      .examples = options.examples,
      .out = options.out,
      .plots = options.plots};
  laundering::check_options(analysis, options.runs.size());
  std::vector<Run> runs;
  runs.reserve(options.runs.size());
  for (const std::string& name : options.runs) runs.push_back(find_run(workspace.context(), workspace.store(), name));
  std::optional<Panel> panel;
  if (!options.judges.models.empty() || options.judges.sample || options.judges.has_fast_judge)
    panel.emplace(workspace.panel(options.judges));
  return laundering::analyse(workspace.context(), std::move(runs), analysis, panel ? &*panel : nullptr);
}

}  // namespace evenhand::api
