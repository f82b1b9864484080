#include "api/gate.hpp"

#include "api/workspace.hpp"
#include "base/files.hpp"
#include "interchange/import_scope.hpp"
#include "interchange/run_file.hpp"
#include "report/ci.hpp"

namespace evenhand::api {

GateResult Session::gate(const GateOptions& options) {
  Workspace workspace(*this);
  const Context& context = workspace.context();
  if (options.junit) check_writable(*options.junit);
  if (options.markdown) check_writable(*options.markdown);
  check_report_options({.out = options.out});
  const std::vector<Rule> rules = read_rules(context, options.rules);
  const auto run_named = [&](const std::string& name) {
    Run found = find_run(context, workspace.store(), name);
    if (is_unrecorded_import(found)) record_lacking_of_old_import(context, found, workspace.data());
    return found;
  };
  Run run = run_named(options.run);
  std::optional<Run> baseline;
  if (options.baseline) baseline = run_named(*options.baseline);

  Gate gate = decide_gate(rules, run, baseline ? &*baseline : nullptr);
  if (options.junit) write_file(*options.junit, gate_junit(gate, run.info));
  if (options.markdown) write_file(*options.markdown, gate_markdown(gate, run.info));
  for (const std::string& warning : gate.warnings) context.warn(warning);
  RunInfo info = run.info;
  std::vector<Run> runs;
  if (baseline) runs.push_back(std::move(*baseline));
  runs.push_back(std::move(run));
  Report report(context, std::move(runs), options.out, workspace.store().folder(), &gate);
  return {std::move(gate), std::move(info), std::move(report)};
}

}  // namespace evenhand::api
