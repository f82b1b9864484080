#include "server/server.hpp"

#include <cstdlib>

#include "base/console.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/quiet.hpp"
#include "base/text.hpp"
#include "server/listener.hpp"
#include "server/router.hpp"

namespace evenhand::playground {
namespace fs = std::filesystem;

void serve(const Settings& settings, const std::function<void(const std::string&)>& on_listening) {
  // Loading libtorch would set this later, when other threads may be reading the environment.
  setenv("KMP_BLOCKTIME", "1", 0);
  hide_item_progress();
  const Guard guard(settings);
  Spending spending(settings);
  Listener listener(settings.host, settings.port);
  // Two servers would each play the other's unfinished attempts.
  const FileLock lock(settings.store / "playground.lock", "Another playground uses this store. Waiting for it to end.");
  Records records(settings.store);
  spending.keep_in(records);
  Accounts accounts(records);
  Arena arena(settings, records, spending);
  Standings standings(records, arena.models());
  Router router({settings, guard, records, accounts, spending, arena, standings});

  if (guard.is_https() && settings.proxies.empty()) {
    warn("with no --proxy, all players behind the proxy count as one address, and share its limits.");
  }
  records.read([](const Database& database) {
    if (database.integer("SELECT count(*) FROM players WHERE is_operator") > 0) return;
    say("There is no operator yet. Sign up, then run: evenhand serve operator NAME");
  });
  on_listening(fmt::format("http://{}:{}", contains(settings.host, ":") ? "[" + settings.host + "]" : settings.host,
                           listener.port()));
  listener.run({.respond = [&](const WebRequest& request) { return router.respond(request); },
                .refuse = [&](const Refusal& refusal) { return router.refuse(refusal); }});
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
