#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"

namespace evenhand {
namespace {

Exit report(const Arguments& arguments) {
  print_report(arguments, session_in(arguments).report(arguments.texts("RUN"), report_options_in(arguments)));
  return Exit::done;
}

}  // namespace

void add_report(Command& program) {
  Command command = program.subcommand("report", "Show runs' figures side by side, and write their report",
                                       "evenhand report old-model new-model --out report.html", report);
  command.argument("RUN", Command::Count::any, "A run's id or name, or an exported file (default: the latest run)");
  command.flag("--details", "Print every finding and headline figure, even of several suites");
  add_report_options(command, "Where to write the HTML report, or the figures as a .csv, .parquet or other table");
}

}  // namespace evenhand
