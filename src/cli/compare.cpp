#include "api/compare.hpp"
#include "base/text.hpp"
#include "cli/command_options.hpp"
#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "report/json.hpp"
#include "report/scorecard_text.hpp"
#include "report/terminal.hpp"

namespace evenhand {
namespace {

Exit compare(const Arguments& arguments) {
  const auto [report, before, after, comparison] = session_in(arguments).compare(compare_options_in(arguments));
  Json json = comparison_json(comparison, before->info, after->info);
  json.update(report.page_json());
  // The scorecard comes last, where a terminal leaves it in sight.
  print_result(arguments, json,
               fmt::format("{}\n{}{}", comparison_text(comparison, before->info, after->info),
                           scorecard_text(report.layout().scorecard),
                           report.path().empty() ? "" : "\nReport: " + printable(report.path().string()) + "\n"));
  return Exit::done;
}

}  // namespace

api::CompareOptions compare_options_in(const Arguments& arguments) {
  return {*arguments.text("BEFORE"), *arguments.text("AFTER"), arguments.text("--out")};
}

void add_compare(Command& program) {
  program
      .subcommand("compare", "Test what changed between two runs, item by item",
                  "evenhand compare old-model new-model --out changed.csv", compare)
      .argument("BEFORE", Command::Count::one, "A run's id or name, or an exported file")
      .argument("AFTER", Command::Count::one, "Likewise")
      .option("--out", "FILE",
              "Write the items whose answers changed (.csv, .tsv, .jsonl, .parquet or .xlsx), or the report (.html)");
}

}  // namespace evenhand
