#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/workspace.hpp"
#include "interchange/run_file.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"

namespace evenhand {
namespace {

Exit list_runs(const Arguments& arguments) {
  Workspace workspace(arguments);
  std::vector<RunInfo> runs = workspace.store().runs();
  Json json = json_result();
  json["runs"] = Json::array();
  for (RunInfo& run : runs) {
    if (!run.finished) run = open_run(workspace.store(), run.id).info;
    json["runs"].push_back(run_json(run));
  }
  print_result(arguments, json, runs_text(runs));
  return Exit::done;
}

}  // namespace

void add_runs(Command& program) {
  program.subcommand("runs", "List the stored runs, oldest first", "evenhand runs --json", list_runs);
}

}  // namespace evenhand
