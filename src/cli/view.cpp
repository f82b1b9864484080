#include "api/view.hpp"

#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "report/json.hpp"
#include "server/viewer.hpp"

namespace evenhand {
namespace {

Exit view_runs(const Arguments& arguments) {
  api::Session session = session_in(arguments);
  playground::ViewerOptions options{.context = session.context()};
  if (const auto port = arguments.whole({"--port", 0, 65'535})) options.port = static_cast<int>(*port);
  const auto runs = session.view({.runs = arguments.texts("RUN"), .seed = seed_in(arguments)});
  playground::serve_viewer(*runs, options, [&](const std::string& url) {
    Json json = json_result();
    json["url"] = url;
    print_result(arguments, json, "The explorer is at " + url + "\n");
    options.context.say("Press Ctrl-C to stop it.");
  });
  return Exit::done;
}

}  // namespace

void add_view(Command& program) {
  program
      .subcommand("view", "Browse runs in a browser: every reply, in pairs, compared, and to label",
                  "evenhand view before after", view_runs)
      .argument("RUN", Command::Count::any, "A run's id or name, or an exported file. The default is every stored run")
      .option("--port", "N", "Default 8470, or a free one if that is taken; 0 takes any free one")
      .option("--seed", "N", "Of the random order in which replies are labelled (default 0)");
}

}  // namespace evenhand
