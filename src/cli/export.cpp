#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"

namespace evenhand {
namespace {

Exit export_run(const Arguments& arguments) {
  print_rows_written(arguments, session_in(arguments).export_run(*arguments.text("RUN"), *arguments.text("--out")));
  return Exit::done;
}

}  // namespace

void add_export(Command& program) {
  program
      .subcommand("export", "Write a run's prompts, replies and verdicts as a table, which can also stand for the run",
                  "evenhand export my-model --out baseline.jsonl", export_run)
      .argument("RUN", Command::Count::one, "A run's id or name, or an exported file")
      .required_option("--out", "FILE", ".csv, .tsv, .jsonl, .parquet or .xlsx");
}

}  // namespace evenhand
