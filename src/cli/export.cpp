#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/workspace.hpp"
#include "interchange/run_file.hpp"

namespace evenhand {
namespace {

Exit export_run(const Arguments& arguments) {
  Workspace workspace(arguments);
  check_table_path(*arguments.text("--out"));
  const Run run = find_run(workspace.store(), *arguments.text("RUN"));
  write_run(run, *arguments.text("--out"));
  return tell_rows_written(arguments, run.rows.size());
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
