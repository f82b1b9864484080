#include "analysis/gate.hpp"

#include "base/console.hpp"
#include "base/files.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/workspace.hpp"
#include "interchange/import_scope.hpp"
#include "interchange/run_file.hpp"
#include "report/ci.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"

namespace evenhand {
namespace {

Exit gate(const Arguments& arguments) {
  Workspace workspace(arguments);
  for (const char* flag : {"--junit", "--markdown"}) {
    if (const auto path = arguments.text(flag)) check_writable(*path);
  }
  const std::vector<Rule> rules = read_rules(*arguments.text("--rules"));
  const auto run_named = [&](const std::string& name) {
    Run found = find_run(workspace.store(), name);
    if (is_unrecorded_import(found)) record_lacking_of_old_import(found, workspace.data());
    return found;
  };
  const Run run = run_named(*arguments.text("RUN"));
  std::optional<Run> baseline;
  if (const auto name = arguments.text("--baseline")) baseline = run_named(*name);

  const Gate result = decide_gate(rules, run, baseline ? &*baseline : nullptr);
  if (const auto path = arguments.text("--junit")) write_file(*path, gate_junit(result, run.info));
  if (const auto path = arguments.text("--markdown")) write_file(*path, gate_markdown(result, run.info));
  for (const std::string& warning : result.warnings) warn(warning);
  print_result(arguments, gate_json(result, run.info), gate_text(result));
  return result.decision == Decision::pass   ? Exit::done
         : result.decision == Decision::fail ? Exit::gate_failed
                                             : Exit::undecided;
}

}  // namespace

void add_gate(Command& program) {
  program
      .subcommand("gate", "Decide a release by rules: exit code 0 passes, 1 fails, 4 is undecided",
                  "evenhand gate new-model --rules rules.toml --baseline baseline.jsonl --junit gate.xml", gate)
      .argument("RUN", Command::Count::one, "A run's id or name, or an exported file")
      .required_option("--rules", "FILE", "Limits on metrics, in TOML")
      .option("--baseline", "RUN", "For max_rise, max_fall and max_abs_rise")
      .option("--junit", "FILE", "Also write JUnit XML")
      .option("--markdown", "FILE", "Also write Markdown");
}

}  // namespace evenhand
