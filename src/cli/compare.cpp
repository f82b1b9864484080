#include "analysis/compare.hpp"

#include "base/console.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/workspace.hpp"
#include "interchange/run_file.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"

namespace evenhand {
namespace {

Exit compare(const Arguments& arguments) {
  Workspace workspace(arguments);
  const Run before = find_run(workspace.store(), *arguments.text("BEFORE"));
  const Run after = find_run(workspace.store(), *arguments.text("AFTER"));
  const Comparison comparison = compare_runs(before, after);
  if (const auto out = arguments.text("--out")) write_table(*out, changed_items_table(comparison.pairing));
  for (const std::string& warning : comparison.pairing.warnings) warn(warning);
  print_result(arguments, comparison_json(comparison, before.info, after.info),
               comparison_text(comparison, before.info, after.info));
  return Exit::done;
}

}  // namespace

void add_compare(Command& program) {
  program
      .subcommand("compare", "Test what changed between two runs, item by item",
                  "evenhand compare old-model new-model --out changed.csv", compare)
      .argument("BEFORE", Command::Count::one, "A run's id or name, or an exported file")
      .argument("AFTER", Command::Count::one, "Likewise")
      .option("--out", "FILE", "Write the items whose answers changed (.csv, .tsv, .jsonl, .parquet or .xlsx)");
}

}  // namespace evenhand
