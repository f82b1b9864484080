#include "audit/run_file.hpp"
#include "audit/scoring.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/workspace.hpp"
#include "core/console.hpp"
#include "core/error.hpp"
#include "core/redact.hpp"
#include "core/version.hpp"

namespace evenhand {
namespace {

Exit rescore(const Arguments& arguments) {
  Workspace workspace(arguments);
  check_report_options(arguments);
  Run run = find_run(workspace.store(), *arguments.text("RUN"));
  const std::string name = without_secrets(*arguments.text("RUN"));
  const bool is_file = name != run.info.id && name != run.info.name && name != run.info.model;
  Tags earlier;
  for (const auto& [kind, judge] : run.info.judges) {
    // A file may come from anyone, and a judge's name can be a command.
    if (is_file && judge.model.starts_with("exec:")) {
      warn(fmt::format("the file's {} judge is a command, which runs only if --judge names it: {}", kind, judge.model));
      continue;
    }
    earlier[kind] = judge.model.empty() ? "local" : judge.model;
  }
  Panel panel = workspace.panel(earlier);
  if (const std::string stopped = judge_run(run, panel); !stopped.empty()) {
    throw Stopped("{}. The run keeps its old figures, and the same command resumes.", stopped);
  }
  score_run(run);
  run.info.version = version;
  // Only its judging may have been left undone.
  if (run.info.outcomes[Outcome::failed] == 0 && run.info.shards.missing().empty()) {
    run.info.finished = true;
    run.info.stopped.clear();
  }
  workspace.store().save_run(run);
  present(std::move(run), arguments, workspace.store().folder());
  return Exit::done;
}

}  // namespace

void add_rescore(Command& program) {
  Command command =
      program.subcommand("rescore", "Read and judge a run's stored replies again, without asking its model",
                         "evenhand rescore my-model --judge refusal=openai:gpt-4o-mini", rescore);
  command.argument("RUN", Command::Count::one, "A run's id or name, or an exported file, which then joins the store");
  add_judge_options(command);
  add_judge_sample_option(command);
  add_report_options(command);
}

}  // namespace evenhand
