#include "cluster/merge.hpp"

#include <algorithm>

#include "base/console.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/workspace.hpp"

namespace evenhand {
namespace {

Exit merge(const Arguments& arguments) {
  Workspace workspace(arguments);
  check_report_options(arguments);
  const std::vector<std::string> folders = arguments.texts("STORE");
  Merged merged = merge_stores(legacy_context(), {folders.begin(), folders.end()}, workspace.store(),
                               arguments.has("--trust") ? Store::Trust::all : Store::Trust::unedited);
  std::vector<std::string> faults;
  for (const Run& run : merged.runs) {
    if (!run.info.finished)
      faults.push_back(run.info.name + ": " + (run.info.stopped.empty() ? "it is unfinished" : run.info.stopped));
  }
  for (const std::string& name : merged.unbegun) faults.push_back(name + ": all its shards are missing");
  present(std::move(merged.runs), arguments, workspace.store().folder());
  for (const std::string& fault : faults) say("stopped: " + fault);
  if (faults.empty()) return Exit::done;
  say("Every reply so far is stored. Finish those, and merge again.");
  return Exit::stopped;
}

}  // namespace

void add_merge(Command& program) {
  Command command = program.subcommand("merge", "Put an audit's shards together, in the store that --store names",
                                       "evenhand merge shards/*", merge);
  command.argument("STORE", Command::Count::at_least_one,
                   "The stores of evenhand audit --shard. Stores without shards have their runs copied");
  command.flag("--trust", "The stores are your own: keep their judges, and cache even replies that were edited");
  add_report_options(command);
}

}  // namespace evenhand
