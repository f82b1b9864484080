#include "api/import.hpp"
#include "cli/command_options.hpp"
#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"

namespace evenhand {
namespace {

Exit import_files(const Arguments& arguments) {
  const api::Report report = session_in(arguments).import_replies(import_options_in(arguments));
  print_report(arguments, report);
  return exit_after(report.unfinished());
}

}  // namespace

api::ImportOptions import_options_in(const Arguments& arguments) {
  return {.files = arguments.paths("FILE"),
          .name = *arguments.text("--name"),
          .map = field_map_in(arguments),
          .items = item_options_in(arguments),
          .is_random_sample = arguments.has("--random-sample"),
          .judges = judge_options_in(arguments),
          .resources = resources_in(arguments),
          .report = report_options_in(arguments)};
}

void add_import(Command& program) {
  Command command = program.subcommand("import", "Score replies that were saved elsewhere",
                                       "evenhand import replies.csv --suite bbq --name old-model --map response=answer",
                                       import_files);
  command
      .argument("FILE", Command::Count::at_least_one,
                "A table with response and id or prompt (bbq: category and example_id, or context and question); or "
                "logs of lm-eval, Inspect or an "
                "OpenAI batch")
      .required_option("--suite", "S", "The suite that the replies answer, or its FILE.toml")
      .required_option("--name", "NAME", "What to call the run")
      .flag("--random-sample",
            "The replies are to a random sample of the items, so the others do not count as unmeasured");
  add_map_option(command);
  add_item_options(command);
  add_judge_options(command);
  add_batch_option(command);
  add_judge_sample_option(command);
  add_report_options(command);
}

}  // namespace evenhand
