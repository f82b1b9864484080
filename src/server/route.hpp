#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "server/accounts.hpp"
#include "server/attempt_runner.hpp"
#include "server/guard.hpp"
#include "server/http.hpp"
#include "server/leaderboards.hpp"

namespace evenhand::playground {

// What routes work with.
struct ServerParts {
  const Settings& settings;
  const Guard& guard;
  PlaygroundStore& records;
  Accounts& accounts;
  Spending& spending;
  AttemptRunner& runner;
  Leaderboards& leaderboards;
};

// A request that has passed the checks of its route. Each accessor throws HttpError on a missing or mistyped value.
struct Call {
  const WebRequest& request;
  std::string address;
  // What stands in the path's {id}.
  std::string id;
  std::string session;
  std::optional<Player> player;
  Json body;

  bool is_operator() const { return player && player->is_operator; }
  std::int64_t number() const;
  std::string text(const std::string& field) const;
  bool flag(const std::string& field) const;
  // From the query. The first of `allowed` if it is absent.
  std::string choice(const std::string& name, const std::vector<std::string>& allowed) const;
  std::int64_t whole(const std::string& name, std::int64_t otherwise) const;
};

// Who may call a route. A banned player still has an account.
enum class Access { anyone, account, player, operator_only };

// One operation of the API. The router and the OpenAPI description are both made from these.
struct Route {
  std::string method;
  std::string path;
  Access access = Access::operator_only;
  std::string summary;
  // Schemas in assets/playground/openapi.json: of its body, if it takes one, and of its answer. An answer that is not
  // JSON gives its media type.
  std::string takes;
  std::string gives;
  std::function<WebResponse(const Call&)> handle;
  // Parameters in the same file.
  std::vector<std::string> query;
  int status = 200;
};

WebResponse json_response(const Json& json, int status = 200);
// With the prefix that binds it to this host, where that is allowed.
std::string session_cookie_name(const Guard& guard);

// Each is defined in the file of that name.
std::vector<Route> account_routes(const ServerParts& parts);
std::vector<Route> play_routes(const ServerParts& parts);
std::vector<Route> find_routes(const ServerParts& parts);
std::vector<Route> model_routes(const ServerParts& parts);
std::vector<Route> published_routes(const ServerParts& parts);

}  // namespace evenhand::playground
