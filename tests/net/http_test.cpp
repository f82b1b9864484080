#include "net/http.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>

namespace evenhand {
namespace {

// Whether a request is sent as to a proxy, with the whole address in its first line. One socket on loopback is both the
// server and, where `proxy_variable` is read, the proxy.
bool is_proxied(const std::string& proxy_variable, Environment environment = {}) {
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener, generic, size) != 0 || listen(listener, 1) != 0 || getsockname(listener, generic, &size) != 0)
    throw std::runtime_error("cannot listen");
  const std::string url = fmt::format("http://127.0.0.1:{}/", ntohs(address.sin_port));
  environment[proxy_variable] = url;
  HttpPool pool(Context({.environment = environment}));
  pool.start(0, {.url = url, .timeout = std::chrono::seconds(60)});
  int connection = -1;
  std::array<char, 8> start{};
  while (pool.poll(std::chrono::milliseconds(1)).empty()) {
    if (connection < 0) connection = accept(listener, nullptr, nullptr);
    if (connection >= 0 && recv(connection, start.data(), start.size(), MSG_DONTWAIT) > 0) break;
  }
  if (connection >= 0) close(connection);
  close(listener);
  EXPECT_EQ(start[0], 'G');
  return std::string_view(start.data(), start.size()) == "GET http";
}

TEST(Http, TakesItsProxyFromTheContext) {
  EXPECT_TRUE(is_proxied("http_proxy"));
  EXPECT_TRUE(is_proxied("ALL_PROXY"));
  EXPECT_FALSE(is_proxied("https_proxy"));
  EXPECT_FALSE(is_proxied("HTTP_PROXY"));
  EXPECT_FALSE(is_proxied("http_proxy", {{"NO_PROXY", "example.com,127.0.0.1"}}));
}

}  // namespace
}  // namespace evenhand
