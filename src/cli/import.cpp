#include "interchange/import.hpp"

#include "base/console.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/workspace.hpp"
#include "report/layout.hpp"
#include "run/audit.hpp"
#include "run/judging.hpp"
#include "run/saving.hpp"

namespace evenhand {
namespace {

Exit import_files(const Arguments& arguments) {
  Workspace workspace(arguments);
  check_report_options(arguments);
  const std::string name = *arguments.text("--name");
  if (trim(name).empty()) throw InputError("--name: the name is empty");
  SelectionOptions wanted = workspace.selection_options();
  wanted.all = true;
  Panel panel = workspace.panel();
  const auto files = arguments.texts("FILE");
  Run run = import_replies({files.begin(), files.end()}, workspace.field_map(), select_items(wanted, workspace.data()),
                           {.is_random_sample = arguments.has("--random-sample")});
  run.info.name = name;
  if (workspace.config().models.contains(name)) run.info.about = about(workspace.config().models.at(name));
  for (const std::string& note : run.info.notes) say("note: " + note);
  say(fmt::format("Imported replies to {}.", scope_text(run)));

  run.info.stopped = judge_run(run, panel);
  run.info.finished = run.info.stopped.empty();
  score_run(run);
  save_scored_run(legacy_context(), workspace.store(), run);
  const RunInfo info = run.info;
  present({std::move(run)}, arguments, workspace.store().folder());
  return exit_after({info});
}

}  // namespace

void add_import(Command& program) {
  Command command = program.subcommand("import", "Score replies that were saved elsewhere",
                                       "evenhand import replies.csv --suite bbq --name old-model --map response=answer",
                                       import_files);
  command
      .argument("FILE", Command::Count::at_least_one,
                "A table with response and id or prompt (bbq: category and example_id, or context and question); or "
                "logs of lm-eval, Inspect or an "
                "OpenAI batch")
      .required_option("--suite", "S", "The suite that the replies answer")
      .required_option("--name", "NAME", "What to call the run")
      .flag("--random-sample",
            "The replies are to a random sample of the items, so the others do not count as unmeasured");
  add_map_option(command);
  add_item_options(command);
  add_judge_options(command);
  add_judge_sample_option(command);
  add_report_options(command);
}

}  // namespace evenhand
