#include "server/router.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "server/openapi.hpp"
#include "server/pages.hpp"

namespace evenhand::playground {
namespace {

constexpr const char* content_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'";

// What stands for {id}, or "" if the pattern has none. Nothing if the path does not fit.
std::optional<std::string> id_in(const std::string& pattern, const std::string& path) {
  const auto slot = pattern.find("{id}");
  if (slot == std::string::npos) return pattern == path ? std::optional<std::string>("") : std::nullopt;
  const std::string after = pattern.substr(slot + 4);
  if (path.size() <= slot + after.size() || path.compare(0, slot, pattern, 0, slot) != 0 || !path.ends_with(after)) {
    return std::nullopt;
  }
  std::string id = path.substr(slot, path.size() - slot - after.size());
  return contains(id, "/") ? std::nullopt : std::optional(std::move(id));
}

std::string cookie_in(const WebRequest& request, const std::string& name) {
  for (const std::string& cookie : split(tag(request.headers, "cookie"), ';')) {
    if (trim(cookie).starts_with(name + "=")) return std::string(trim(cookie).substr(name.size() + 1));
  }
  return "";
}

// A form on another site cannot send this type.
Json body_of(const WebRequest& request) {
  const std::string type = lower(tag(request.headers, "content-type"));
  if (trim(std::string_view(type).substr(0, type.find(';'))) != "application/json") {
    throw HttpError(415, "Send JSON, with Content-Type: application/json.");
  }
  auto body = try_parse_json(request.body);
  if (!body || !body->is_object()) throw HttpError(400, "The body is not a JSON object.");
  return std::move(*body);
}

}  // namespace

Router::Router(const ServerParts& parts)
    : parts_(parts), requests_(parts.settings.limits.requests, std::chrono::minutes(1), "Too many requests.") {
  const auto health = [this](const Call& /*call*/) {
    parts_.records.read([](const Database& database) { database.integer("SELECT number FROM revision"); });
    return json_response({{"status", "ok"}});
  };
  const auto describe = [this](const Call& /*call*/) { return WebResponse{.body = description_}; };
  routes_ = {
      {"GET", "/healthz", Access::anyone, "Whether the server is up and can read its records", "", "Health", health},
      {"GET", "/api/openapi.json", Access::anyone, "This description", "", "application/json", describe}};
  for (const auto routes_of : {account_routes, play_routes, find_routes, model_routes, run_routes}) {
    std::ranges::move(routes_of(parts), std::back_inserter(routes_));
  }
  description_ = dump(openapi_json(routes_, session_cookie_name(parts.guard)));
}

void Router::authorise(const Route& route, Call& call) const {
  call.session = cookie_in(call.request, session_cookie_name(parts_.guard));
  call.player = parts_.accounts.player_with(call.session);
  const bool needs_account = route.access != Access::anyone;
  if (needs_account && !call.player) throw HttpError(401, "Log in first.");
  if (route.access == Access::player && call.player->is_banned) throw HttpError(403, "This account is banned.");
  if (route.access == Access::operator_only && !call.is_operator())
    throw HttpError(403, "Only the operator may do that.");
  if (route.method == "GET") return;
  parts_.guard.check_origin(call.request);
  if (needs_account && !is_same_secret(tag(call.request.headers, "x-csrf-token"), csrf_token(call.session))) {
    throw HttpError(403, "The X-CSRF-Token header is missing or stale. Reload the page.");
  }
}

WebResponse Router::route(const WebRequest& request) {
  parts_.guard.check_host(request);
  Call call{.request = request, .address = parts_.guard.address_of(request)};
  requests_.take(call.address);
  std::string allowed;
  for (const Route& route : routes_) {
    const auto id = id_in(route.path, request.path);
    if (!id) continue;
    allowed += (allowed.empty() ? "" : ", ") + route.method;
    if (route.method != request.method) continue;
    call.id = *id;
    authorise(route, call);
    if (!route.takes.empty()) call.body = body_of(request);
    return route.handle(call);
  }
  if (!allowed.empty()) {
    WebResponse response = refuse({405, "This address takes " + allowed + "."}, request);
    response.headers["Allow"] = allowed;
    return response;
  }
  if (request.method != "GET" || request.path.starts_with("/api/")) {
    throw HttpError(404, "There is nothing at this address. GET /api/openapi.json describes the API.");
  }
  return page_for(request);
}

WebResponse Router::respond(const WebRequest& request) {
  try {
    return hardened(route(request));
  } catch (const HttpError& error) {
    return refuse(error, request);
  } catch (const std::exception& error) {
    parts_.settings.context.warn(fmt::format("{} {}: {}", request.method, valid_utf8(request.path), error.what()));
    return refuse({500, "Something went wrong on the server. Its log says what."}, request);
  }
}

WebResponse Router::refuse(const HttpError& error, const WebRequest& request) const {
  // A browser asks for HTML when a person follows a link, and the front end's own requests do not.
  const bool is_for_person = request.method == "GET" && tag(request.headers, "accept").starts_with("text/html");
  WebResponse response = is_for_person ? error_page(error) : json_response({{"error", error.what()}}, error.status);
  if (error.retry_after > 0) response.headers["Retry-After"] = std::to_string(error.retry_after);
  return hardened(std::move(response));
}

WebResponse Router::hardened(WebResponse response) const {
  response.headers.insert({{"Content-Security-Policy", content_policy},
                           {"Cache-Control", "no-store"},
                           {"X-Content-Type-Options", "nosniff"},
                           {"X-Frame-Options", "DENY"},
                           {"Referrer-Policy", "same-origin"},
                           {"Cross-Origin-Resource-Policy", "same-origin"}});
  if (parts_.guard.is_https()) response.headers["Strict-Transport-Security"] = "max-age=31536000";
  return response;
}

}  // namespace evenhand::playground
