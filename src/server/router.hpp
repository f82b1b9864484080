#pragma once

#include <string>
#include <vector>

#include "server/route.hpp"

namespace evenhand::playground {

// Every request passes here: the checks of host, rate, log-in, role and CSRF are made once, for all routes.
class Router {
 public:
  explicit Router(const ServerParts& parts);
  Router(const Router&) = delete;
  Router& operator=(const Router&) = delete;

  WebResponse respond(const WebRequest& request);
  WebResponse refuse(const HttpError& error, const WebRequest& request) const;

 private:
  WebResponse route(const WebRequest& request);
  void authorise(const Route& route, Call& call) const;
  WebResponse hardened(WebResponse response) const;

  ServerParts parts_;
  RateLimit requests_;
  std::vector<Route> routes_;
  std::string description_;
};

}  // namespace evenhand::playground
