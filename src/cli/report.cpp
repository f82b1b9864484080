#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/workspace.hpp"
#include "interchange/run_file.hpp"

namespace evenhand {
namespace {

Exit report(const Arguments& arguments) {
  Workspace workspace(arguments);
  check_report_options(arguments);
  const Store& store = workspace.store();
  std::vector<Run> runs;
  for (const std::string& name : arguments.texts("RUN")) runs.push_back(find_run(store, name));
  if (runs.empty()) {
    const auto stored = store.runs();
    if (stored.empty()) throw InputError("{} holds no runs yet. Try: evenhand audit", store.folder().string());
    runs.push_back(open_run(store, stored.back().id));
  }
  present(std::move(runs), arguments, store.folder());
  return Exit::done;
}

}  // namespace

void add_report(Command& program) {
  Command command = program.subcommand("report", "Show runs' figures side by side, and write their report",
                                       "evenhand report old-model new-model --out report.html", report);
  command.argument("RUN", Command::Count::any, "A run's id or name, or an exported file (default: the latest run)");
  add_report_options(command);
}

}  // namespace evenhand
