#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <set>
#include <string>
#include <unordered_map>

#include "server/http.hpp"
#include "server/settings.hpp"

namespace evenhand::playground {

// Counts what each key does in a window that starts at its first request.
class RateLimit {
 public:
  RateLimit(std::int64_t most, std::chrono::seconds window, std::string message)
      : most_(most), window_(window), message_(std::move(message)) {}

  // Throws HttpError, which says how long to wait, once the key has had its share.
  void take(const std::string& key);
  void give_back(const std::string& key);

 private:
  using Clock = std::chrono::steady_clock;
  struct Count {
    Clock::time_point ends;
    std::int64_t taken = 0;
  };

  std::int64_t most_;
  std::chrono::seconds window_;
  std::string message_;
  std::mutex mutex_;
  std::unordered_map<std::string, Count> counts_;
  Clock::time_point next_sweep_;
};

// Where a request comes from, and whether it was meant for this server.
class Guard {
 public:
  // Throws InputError on a bad --public-url or --proxy.
  explicit Guard(const Settings& settings);

  // A page on another site can point its own name at this address.
  bool knows_host(const WebRequest& request) const;
  // Throws HttpError unless it does.
  void check_host(const WebRequest& request) const;
  // Throws HttpError if a browser says that another site sent it.
  void check_origin(const WebRequest& request) const;
  // The client's address, or for IPv6 its /64, since one household has all of that.
  std::string address_of(const WebRequest& request) const;
  bool is_https() const { return public_origin_.starts_with("https:"); }

 private:
  std::string public_origin_;
  std::set<std::string> hosts_ = {"localhost", "127.0.0.1", "[::1]"};
  std::set<std::string> proxies_;
  bool allows_any_number_ = false;
};

}  // namespace evenhand::playground
