#include "server/playground_site.hpp"

#include <algorithm>
#include <memory>

#include "base/text.hpp"
#include "server/openapi.hpp"

namespace evenhand::playground {
namespace {

std::string cookie_in(const WebRequest& request, const std::string& name) {
  for (const std::string& cookie : split(tag(request.headers, "cookie"), ';')) {
    if (trim(cookie).starts_with(name + "=")) return std::string(trim(cookie).substr(name.size() + 1));
  }
  return "";
}

void authorise(const ServerParts& parts, const Route& route, Call& call) {
  call.session = cookie_in(call.request, session_cookie_name(parts.guard));
  call.player = parts.accounts.player_with(call.session);
  const bool needs_account = route.access != Access::anyone;
  if (needs_account && !call.player) throw HttpError(401, "Log in first.");
  if (route.access == Access::player && call.player->is_banned) throw HttpError(403, "This account is banned.");
  if (route.access == Access::operator_only && !call.is_operator())
    throw HttpError(403, "Only the operator may do that.");
  if (route.method == "GET") return;
  parts.guard.check_origin(call.request);
  if (needs_account && !is_same_secret(tag(call.request.headers, "x-csrf-token"), csrf_token(call.session))) {
    throw HttpError(403, "The X-CSRF-Token header is missing or stale. Reload the page.");
  }
}

}  // namespace

Site playground_site(const ServerParts& parts) {
  const auto health = [parts](const Call& /*call*/) {
    parts.records.read([](const Database& database) { database.integer("SELECT number FROM revision"); });
    return json_response({{"status", "ok"}});
  };
  const auto description = std::make_shared<std::string>();
  const auto describe = [description](const Call& /*call*/) { return WebResponse{.body = *description}; };
  std::vector<Route> routes = {
      {"GET", "/healthz", Access::anyone, "Whether the server is up and can read its records", "", "Health", health},
      {"GET", "/api/openapi.json", Access::anyone, "This description", "", "application/json", describe}};
  for (const auto routes_of : {account_routes, play_routes, find_routes, model_routes, published_routes}) {
    std::ranges::move(routes_of(parts), std::back_inserter(routes));
  }
  *description = dump(openapi_json(routes, session_cookie_name(parts.guard)));

  const auto requests =
      std::make_shared<RateLimit>(parts.settings.limits.requests, std::chrono::minutes(1), "Too many requests.");
  const auto admit = [parts, requests](Call& call) {
    parts.guard.check_host(call.request);
    call.address = parts.guard.address_of(call.request);
    requests->take(call.address);
  };
  return {.front = Front::playground,
          .routes = std::move(routes),
          .admit = admit,
          .authorise = std::bind_front(authorise, parts),
          .is_https = parts.guard.is_https()};
}

}  // namespace evenhand::playground
