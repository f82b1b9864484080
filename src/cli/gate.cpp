#include "api/gate.hpp"
#include "cli/command_options.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"

namespace evenhand {
namespace {

Exit gate(const Arguments& arguments) {
  const auto [result, run, report] = session_in(arguments).gate(gate_options_in(arguments));
  Json json = gate_json(result, run);
  json.update(report.page_json());
  // Not on standard output, which CI scripts read from its first line to its last.
  if (!report.path().empty() && !arguments.has("--json")) say("Report: " + report.path().string());
  print_result(arguments, json, gate_text(result));
  return exit_for(result.decision);
}

}  // namespace

api::GateOptions gate_options_in(const Arguments& arguments) {
  return {.run = *arguments.text("RUN"),
          .rules = *arguments.text("--rules"),
          .baseline = arguments.text("--baseline"),
          .junit = arguments.text("--junit"),
          .markdown = arguments.text("--markdown"),
          .out = arguments.text("--out")};
}

void add_gate(Command& program) {
  program
      .subcommand("gate", "Decide a release by rules: exit code 0 passes, 1 fails, 4 is undecided",
                  "evenhand gate new-model --rules rules.toml --baseline baseline.jsonl --junit gate.xml", gate)
      .argument("RUN", Command::Count::one, "A run's id or name, or an exported file")
      .required_option("--rules", "FILE", "Limits on metrics, in TOML")
      .option("--baseline", "RUN", "For max_rise, max_fall and max_abs_rise")
      .option("--junit", "FILE", "Also write JUnit XML")
      .option("--markdown", "FILE", "Also write Markdown")
      .option("--out", "FILE", "Where to write the HTML report (default: in the store's reports folder)");
}

}  // namespace evenhand
