#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"

namespace evenhand {
namespace {

Exit list_runs(const Arguments& arguments) {
  const std::vector<RunInfo> runs = session_in(arguments).runs();
  Json json = json_result();
  json["runs"] = Json::array();
  for (const RunInfo& run : runs) json["runs"].push_back(run_json(run));
  print_result(arguments, json, runs_text(runs));
  return Exit::done;
}

}  // namespace

void add_runs(Command& program) {
  program.subcommand("runs", "List the stored runs, oldest first", "evenhand runs --json", list_runs);
}

}  // namespace evenhand
