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

// The run's judges, where they are this user's choice. A judge's name can be a command, a model that costs money or a
// folder, so one that came with the run from outside is only mentioned.
Panel panel_for(const RunInfo& info, const Arguments& arguments, Workspace& workspace) {
  Tags earlier;
  for (const auto& [kind, judge] : info.judges) {
    if (judge.model.empty() || !info.has_outside_judges) earlier[kind] = judge.model.empty() ? "local" : judge.model;
  }
  Panel panel = workspace.panel(earlier);
  for (const auto& [kind, judge] : info.judges) {
    const ModelSpec* chosen = panel.options().model_for(kind);
    if (earlier.contains(kind) || (chosen != nullptr && (chosen->name == judge.model || arguments.has("--judge"))))
      continue;
    warn(
        fmt::format("this run came from outside the store, so its {} judge is used only if --judge names it: {}. {} "
                    "judges in its place.",
                    kind, judge.model, chosen != nullptr ? chosen->name : "The local default"));
  }
  return panel;
}

Exit rescore(const Arguments& arguments) {
  Workspace workspace(arguments);
  check_report_options(arguments);
  Run run = workspace.store().load_run(bring_into_store(workspace.store(), *arguments.text("RUN")));
  Panel panel = panel_for(run.info, arguments, workspace);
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
