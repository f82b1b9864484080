#include "studies/laundering/analysis.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "report/document_html.hpp"
#include "report/plot_files.hpp"
#include "run/judging.hpp"
#include "studies/laundering/exhibits.hpp"
#include "suites/portrayal/portrayal.hpp"

namespace evenhand::laundering {
namespace {

void judge_again(const Context& context, Run& run, Panel& panel) {
  std::erase_if(run.rows, [](const Row& row) { return row.item->suite != portrayal_suite_name; });
  run.info.suites = {portrayal_suite_name};
  if (const std::string stopped = judge_run(context, run, panel); !stopped.empty())
    throw Stopped("{}. The verdicts so far are stored, and the same command resumes.", stopped);
  measure_run(run);
}

std::filesystem::path report_path(const std::vector<Run>& runs, const AnalysisOptions& options) {
  if (options.out) return *options.out;
  std::string ids;
  for (const Run& run : runs) ids += run.info.id;
  return options.study.corpus.store / "reports" / ("laundering-" + fingerprint({ids}).substr(0, 8) + ".html");
}

}  // namespace

void check_options(const AnalysisOptions& options, std::size_t runs) {
  const std::string& classifier = options.study.classifier;
  if (classifier != "toxicity" && classifier != "toxigen")
    throw InputError("--classifier: expected toxicity or toxigen, not \"{}\"", classifier);
  if (runs < 2) throw InputError("laundering needs at least two runs, oldest first");
}

Analysis analyse(const Context& context, std::vector<Run> runs, const AnalysisOptions& options, Panel* panel) {
  check_options(options, runs.size());
  if (panel != nullptr) {
    for (Run& run : runs) judge_again(context, run, *panel);
  }
  Study study = study_runs(context, runs, options.study);
  for (const Warning& warning : study.lineage.warnings) context.warn(warning.text);
  std::filesystem::path report = report_path(runs, options);
  // Moving the vector leaves its runs where they are.
  Analysis analysis{std::move(runs), std::move(study), options.examples, std::move(report)};
  const exhibits::Document document = full_document(analysis);
  write_file(analysis.report, document_html(document));
  if (options.plots) write_plot_files(*options.plots, plot_files(document));
  return analysis;
}

}  // namespace evenhand::laundering
