#pragma once

#include <functional>
#include <string>
#include <vector>

#include "server/listener.hpp"
#include "server/pages.hpp"
#include "server/route.hpp"

namespace evenhand::playground {

// What a server offers, and to whom. Its checks throw HttpError.
struct Site {
  Front front = Front::playground;
  std::vector<Route> routes;
  // For every request.
  std::function<void(Call&)> admit;
  // For one that has found its route. Null if there are no accounts.
  std::function<void(const Route&, Call&)> authorise;
  bool is_https = false;
};

// Every request passes here, so a site's checks are made once, for all its routes.
class Router {
 public:
  Router(Context context, Site site) : context_(std::move(context)), site_(std::move(site)) {}

  // They point to the router.
  Listener::Handlers handlers() const;

 private:
  WebResponse respond(const WebRequest& request) const;
  WebResponse refuse(const HttpError& error, const WebRequest& request) const;
  WebResponse route(const WebRequest& request) const;
  WebResponse hardened(WebResponse response) const;

  Context context_;
  Site site_;
};

}  // namespace evenhand::playground
