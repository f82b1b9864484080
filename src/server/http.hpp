#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "domain/item.hpp"

namespace evenhand::playground {

struct WebRequest {
  std::string method;
  std::string path;
  Tags query;
  // By lower-case name. A repeated header's values are joined by commas.
  Tags headers;
  std::string body;
  // The address at the other end of the connection, which may be a proxy's.
  std::string peer;
};

struct WebResponse {
  int status = 200;
  std::string type = "application/json";
  std::string body;
  Tags headers;
};

// A request that is turned down. The message is for the player, so it holds nothing of the operator's.
struct HttpError : std::runtime_error {
  HttpError(int http_status, const std::string& message, std::int64_t wait_seconds = 0)
      : std::runtime_error(message), status(http_status), retry_after(wait_seconds) {}

  int status;
  std::int64_t retry_after;
};

}  // namespace evenhand::playground
