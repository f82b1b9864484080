#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/context.hpp"
#include "server/http.hpp"

namespace evenhand::playground {

// A listening socket. It keeps cpp-httplib, which is slow to compile, in one file.
class Listener {
 public:
  struct Handlers {
    // Called on many threads at once.
    std::function<WebResponse(const WebRequest&)> respond;
    // For a request that is too large or malformed to reach `respond`.
    std::function<WebResponse(const HttpError&, const WebRequest&)> refuse;
  };

  // Port 0 takes any free one. Throws InputError if it cannot be had.
  Listener(const std::string& host, int port);
  ~Listener();
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  int port() const { return port_; }
  // Serves until the context is cancelled.
  void run(const Context& context, const Handlers& handlers);

 private:
  struct State;
  std::unique_ptr<State> state_;
  int port_;
};

}  // namespace evenhand::playground
