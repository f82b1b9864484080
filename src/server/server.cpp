#include "server/server.hpp"

#include <cstdlib>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "server/listener.hpp"
#include "server/router.hpp"

namespace evenhand::playground {
namespace fs = std::filesystem;

void serve(const Settings& settings, const std::function<void(const std::string&)>& on_listening) {
  const Guard guard(settings);
  Spending spending(settings);
  Listener listener(settings.host, settings.port);
  // Two servers would each play the other's unfinished attempts.
  const FileLock lock(settings.context, settings.store / "playground.lock",
                      "Another playground uses this store. Waiting for it to end.");
  PlaygroundStore records(settings.store);
  spending.keep_in(records);
  Accounts accounts(records);
  AttemptRunner runner(settings, records, spending);
  Leaderboards leaderboards(records, runner.models());
  Router router({settings, guard, records, accounts, spending, runner, leaderboards});

  if (guard.is_https() && settings.proxies.empty()) {
    settings.context.warn("with no --proxy, all players behind the proxy count as one address, and share its limits.");
  }
  records.read([&](const Database& database) {
    if (database.integer("SELECT count(*) FROM players WHERE is_operator") > 0) return;
    settings.context.say("There is no operator yet. Sign up, then run: evenhand serve operator NAME");
  });
  on_listening(fmt::format("http://{}:{}", contains(settings.host, ":") ? "[" + settings.host + "]" : settings.host,
                           listener.port()));
  listener.run(settings.context, {.respond = [&](const WebRequest& request) { return router.respond(request); },
                                  .refuse = [&](const HttpError& error) { return router.refuse(error); }});
}

std::vector<std::string> back_up(const fs::path& store, const fs::path& folder) {
  if (!fs::create_directories(folder)) throw InputError("{}: it exists already. Name a new folder.", folder.string());
  fs::permissions(folder, fs::perms::owner_all);
  std::vector<std::string> names;
  for (const fs::directory_entry& file : fs::directory_iterator(store)) {
    if (file.path().extension() != ".sqlite") continue;
    const fs::path copy = fs::absolute(folder / names.emplace_back(file.path().filename().string()));
    const Database database(file.path());
    Statement(database, "VACUUM INTO ?").with(copy.string()).step();
    Database(copy).use_log();
    fs::permissions(copy, file.status().permissions());
  }
  return names;
}

}  // namespace evenhand::playground
