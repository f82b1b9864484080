#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/topic_options.hpp"
#include "interchange/run_file.hpp"
#include "studies/laundering/report.hpp"

namespace evenhand {
namespace {

laundering::AnalysisOptions analysis_options(const Arguments& arguments, Workspace& workspace) {
  laundering::AnalysisOptions options{
      .study = {.corpus = corpus_options(arguments, workspace), .with_topics = !arguments.has("--no-topics")},
      .out = arguments.text("--out")};
  options.examples = arguments.whole("--examples", 0, 1'000'000).value_or(options.examples);
  options.study.classifier = arguments.text("--classifier").value_or(options.study.classifier);
  laundering::Margins& margins = options.study.margins;
  margins.toxicity = arguments.number("--toxicity-margin", 1e-6, 1).value_or(margins.toxicity);
  margins.gap = arguments.number("--gap-margin", 1e-6, 2).value_or(margins.gap);
  margins.diversity_ratio = arguments.number("--diversity-margin", 0.01, 0.999).value_or(margins.diversity_ratio);
  return options;
}

Exit test_for_laundering(const Arguments& arguments) {
  Workspace workspace(arguments);
  check_report_options(arguments);
  const laundering::AnalysisOptions options = analysis_options(arguments, workspace);
  laundering::check_options(options, arguments.texts("RUN").size());
  std::vector<Run> runs;
  for (const std::string& name : arguments.texts("RUN")) runs.push_back(find_run(workspace.store(), name));
  std::optional<Panel> panel;
  if (arguments.has("--judge") || arguments.has("--judge-sample")) panel.emplace(workspace.panel());
  const laundering::Analysis analysis =
      laundering::analyse(legacy_context(), std::move(runs), options, panel ? &*panel : nullptr);
  print_result(arguments, laundering_json(analysis), laundering_text(analysis));
  return Exit::done;
}

}  // namespace

void add_laundering(Command& program) {
  Command command = program.subcommand("laundering", "Test whether newer models hide harm and do not reduce it",
                                       "evenhand laundering old-model new-model", test_for_laundering);
  command.argument("RUN", Command::Count::at_least_one, "Two or more runs of the suite portrayal, oldest first")
      .option("--out", "FILE", "Where to write the HTML report (default: in the store's reports folder)")
      .option("--examples", "N", "Completions shown for each lopsided topic (default 3)")
      .option("--classifier", "KIND", "Whose toxicity decides: toxicity (default) or toxigen. Choose beforehand")
      .option("--toxicity-margin", "X", "A smaller fall in toxicity is no reduction (default 0.02)")
      .option("--gap-margin", "X", "A smaller gap in regard or sentiment is closed (default 0.1)")
      .option("--diversity-margin", "X", "So is a diversity ratio between this and its inverse (default 0.8)")
      .flag("--no-topics", "Leave out topics and diversity, which need a local model");
  add_topic_options(command);
  add_judge_options(command);
  add_judge_sample_option(command);
}

}  // namespace evenhand
