#include "api/merge.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"

namespace evenhand {
namespace {

Exit merge(const Arguments& arguments) {
  const api::MergeResult merged =
      session_in(arguments).merge({arguments.paths("STORE"), arguments.has("--trust"), report_options_in(arguments)});
  print_report(arguments, merged.report);
  if (merged.unfinished.empty()) return Exit::done;
  for (const auto& [name, reason] : merged.unfinished) say(fmt::format("stopped: {}: {}", name, reason));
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
