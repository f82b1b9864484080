#include <memory>

#include "server/run_routes.hpp"

namespace evenhand::playground {

// The operator's audits. A run is named by its id alone, and never by a name or a file, as the command line allows.
std::vector<Route> published_routes(const ServerParts& parts) {
  const auto runs = std::make_shared<explorer::Explorer>(parts.settings.context,
                                                         explorer::ExplorerOptions{.store = parts.settings.store});
  // Every route holds this function, and so the explorer.
  const auto published_ids = [parts, runs] {
    std::set<std::string> ids;
    parts.records.read([&](const Database& database) {
      for (Statement select(database, "SELECT run FROM published"); select.step();) ids.insert(select.text(0));
    });
    return ids;
  };
  const auto publish = [parts, runs](const Call& call) {
    runs->check_offered(call.id);
    const bool is_published = call.flag("published");
    parts.records.write([&](const Database& database) {
      Statement(database,
                is_published ? "INSERT OR IGNORE INTO published VALUES (?)" : "DELETE FROM published WHERE run = ?")
          .with(call.id)
          .step();
    });
    return json_response({{"published", is_published}});
  };
  std::vector<Route> routes = browsing_routes(*runs, published_ids);
  routes.push_back({"PUT", "/api/operator/runs/{id}", Access::operator_only, "Publish an audit, or make it private",
                    "Publication", "Publication", publish});
  return routes;
}

}  // namespace evenhand::playground
