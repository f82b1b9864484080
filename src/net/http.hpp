#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/context.hpp"

namespace evenhand {

using Headers = std::map<std::string, std::string>;

struct HttpResponse {
  enum class Failure { none, unreachable, certificate, interrupted, timeout, too_large };

  long status = 0;
  // Names are in lower case.
  Headers headers;
  std::string body;
  // Why no whole response arrived, and libcurl's words for it.
  Failure failure = Failure::none;
  std::string error;

  // "" if absent.
  std::string header(const std::string& name) const;
};

// Redirects are never followed: the caller decides which headers may go where.
struct HttpRequest {
  std::string method = "GET";
  std::string url;
  Headers headers;
  std::string body;
  // For the whole exchange; zero for none.
  std::chrono::milliseconds timeout{0};
  // How long the server may send nothing; zero for ever.
  std::chrono::seconds silence{0};
  // A larger body, counted after decompression, fails as `too_large`.
  std::size_t max_bytes = std::size_t{16} << 20U;
  // If set, takes the body of a 2xx response in pieces, with no limit on its size. What it throws, `poll` throws.
  std::function<void(const HttpResponse&, std::string_view)> sink;
};

// Many requests at once on one thread, over shared connections. Proxies and certificates follow the usual variables of
// the context.
class HttpPool {
 public:
  explicit HttpPool(const Context& context);
  ~HttpPool();
  HttpPool(const HttpPool&) = delete;
  HttpPool& operator=(const HttpPool&) = delete;

  void start(std::size_t ticket, HttpRequest request);
  // The exchanges that have ended, after waiting at most `wait` for one.
  std::vector<std::pair<std::size_t, HttpResponse>> poll(std::chrono::milliseconds wait);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// One request. Throws Stopped if the context is cancelled.
HttpResponse fetch(const Context& context, HttpRequest request);

}  // namespace evenhand
