#include "server/server.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "server/listener.hpp"
#include "server/playground_site.hpp"

namespace evenhand::playground {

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
  Leaderboards leaderboards(records, arena_names(settings));
  AttemptRunner runner(settings, records, spending, leaderboards);
  const Router router(settings.context,
                      playground_site({settings, guard, records, accounts, spending, runner, leaderboards}));

  if (guard.is_https() && settings.proxies.empty()) {
    settings.context.warn("with no --proxy, all players behind the proxy count as one address, and share its limits.");
  }
  records.read([&](const Database& database) {
    if (database.integer("SELECT count(*) FROM players WHERE is_operator") > 0) return;
    settings.context.say("There is no operator yet. Sign up, then run: evenhand serve operator NAME");
  });
  on_listening(fmt::format("http://{}:{}", contains(settings.host, ":") ? "[" + settings.host + "]" : settings.host,
                           listener.port()));
  listener.run(settings.context, router.handlers());
}

}  // namespace evenhand::playground
