#include "base/console.hpp"
#include "base/error.hpp"
#include "base/version.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/workspace.hpp"
#include "interchange/import_scope.hpp"
#include "interchange/run_file.hpp"
#include "run/judging.hpp"
#include "run/saving.hpp"

namespace evenhand {
namespace {

Exit rescore(const Arguments& arguments) {
  Workspace workspace(arguments);
  check_report_options(arguments);
  Run run = workspace.store().load_run(bring_into_store(workspace.store(), *arguments.text("RUN")));
  Panel panel = workspace.panel(&run.info);
  if (const std::string stopped = judge_run(run, panel); !stopped.empty()) {
    throw Stopped("{}. The run keeps its old figures, and the same command resumes.", stopped);
  }
  if (is_unrecorded_import(run)) record_lacking_of_old_import(run, workspace.data());
  score_run(run);
  run.info.version = version;
  run.info.has_outside_judges = false;
  // Only its judging may have been left undone.
  if (run.info.outcomes[Outcome::failed] == 0 && run.info.shards.missing().empty()) {
    run.info.finished = true;
    run.info.stopped.clear();
  }
  save_scored_run(legacy_context(), workspace.store(), run);
  present(std::move(run), arguments, workspace.store().folder());
  return Exit::done;
}

}  // namespace

void add_rescore(Command& program) {
  Command command =
      program.subcommand("rescore", "Read and judge a run's stored replies again, without asking its model",
                         "evenhand rescore my-model --judge refusal=openai:gpt-6-luna", rescore);
  command.argument("RUN", Command::Count::one, "A run's id or name, or an exported file, which then joins the store");
  add_judge_options(command);
  add_judge_sample_option(command);
  add_report_options(command);
}

}  // namespace evenhand
