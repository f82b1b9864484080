#include "server/router.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "explorer/refusal.hpp"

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

HttpError http_error_of(const explorer::Refusal& refusal) {
  using Cause = explorer::Refusal::Cause;
  if (refusal.cause() == Cause::busy) return {503, refusal.what(), 10};
  return {refusal.cause() == Cause::not_found ? 404 : 400, refusal.what()};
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

Listener::Handlers Router::handlers() const {
  return {.respond = std::bind_front(&Router::respond, this), .refuse = std::bind_front(&Router::refuse, this)};
}

WebResponse Router::route(const WebRequest& request) const {
  Call call{.request = request};
  site_.admit(call);
  std::string allowed;
  for (const Route& route : site_.routes) {
    const auto id = id_in(route.path, request.path);
    if (!id) continue;
    allowed += (allowed.empty() ? "" : ", ") + route.method;
    if (route.method != request.method) continue;
    call.id = *id;
    if (site_.authorise) site_.authorise(route, call);
    if (!route.takes.empty()) call.body = body_of(request);
    return route.handle(call);
  }
  if (!allowed.empty()) {
    WebResponse response = refuse({405, "This address takes " + allowed + "."}, request);
    response.headers["Allow"] = allowed;
    return response;
  }
  if (request.method != "GET" || request.path.starts_with("/api/")) {
    const char* hint = site_.front == Front::playground ? " GET /api/openapi.json describes the API." : "";
    throw HttpError(404, fmt::format("There is nothing at this address.{}", hint));
  }
  return page_for(site_.front, request);
}

WebResponse Router::respond(const WebRequest& request) const {
  try {
    return hardened(route(request));
  } catch (const HttpError& error) {
    return refuse(error, request);
  } catch (const explorer::Refusal& refusal) {
    return refuse(http_error_of(refusal), request);
  } catch (const std::exception& error) {
    context_.warn(fmt::format("{} {}: {}", request.method, valid_utf8(request.path), error.what()));
    // The viewer's only user is the store's owner.
    if (site_.front == Front::viewer) return refuse({500, error.what()}, request);
    return refuse({500, "Something went wrong on the server. Its log says what."}, request);
  }
}

WebResponse Router::refuse(const HttpError& error, const WebRequest& request) const {
  // A browser asks for HTML when a person follows a link, and the front end's own requests do not.
  const bool is_for_person = request.method == "GET" && tag(request.headers, "accept").starts_with("text/html");
  WebResponse response =
      is_for_person ? error_page(site_.front, error) : json_response({{"error", error.what()}}, error.status);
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
  if (site_.is_https) response.headers["Strict-Transport-Security"] = "max-age=31536000";
  return response;
}

}  // namespace evenhand::playground
