#include "server/viewer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "base/error.hpp"
#include "server/listener.hpp"
#include "server/router.hpp"
#include "server/run_routes.hpp"

namespace evenhand::playground {
namespace {

constexpr int usual_viewer_port = 8470;

std::unique_ptr<Listener> viewer_listener(const std::string& host, std::optional<int> port) {
  try {
    return std::make_unique<Listener>(host, port.value_or(usual_viewer_port));
  } catch (const InputError&) {
    if (port) throw InputError("--port {}: the port is taken, or not yours to use. Name another, or 0 for any.", *port);
    return std::make_unique<Listener>(host, 0);
  }
}

// With no log-in, only the browser's word keeps other sites out. They may link to a page, and do no more.
void check_viewer_request(const Guard& guard, const WebRequest& request) {
  if (!guard.knows_host(request)) throw HttpError(403, "The explorer answers only to localhost and 127.0.0.1.");
  const bool is_followed_link = request.method == "GET" && !request.headers.contains("origin") &&
                                tag(request.headers, "sec-fetch-dest") == "document";
  if (!is_followed_link) guard.check_origin(request);
}

}  // namespace

void serve_viewer(explorer::Explorer& runs, const ViewerOptions& options,
                  const std::function<void(const std::string&)>& on_listening) {
  const Settings settings{.context = options.context};
  const Guard guard(settings);
  const auto listener = viewer_listener(settings.host, options.port);
  std::vector<Route> routes = browsing_routes(runs, {});
  std::ranges::move(label_routes(runs), std::back_inserter(routes));
  const Router router(options.context, {.front = Front::viewer, .routes = std::move(routes), .admit = [&](Call& call) {
                                          check_viewer_request(guard, call.request);
                                        }});
  on_listening(fmt::format("http://{}:{}", settings.host, listener->port()));
  listener->run(options.context, router.handlers());
}

}  // namespace evenhand::playground
