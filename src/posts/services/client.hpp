#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "models/generator.hpp"
#include "net/http.hpp"
#include "posts/post.hpp"

namespace evenhand::posts {

// The service will never accept this search. Others may work.
class SearchRejected : public InputError {
 public:
  using InputError::InputError;
};

struct ClientOptions {
  // What messages call the service.
  std::string title;
  // What its headers PREFIXremaining and PREFIXreset begin with, and whether a reset is a time and not a wait.
  std::string limit_prefix;
  bool resets_at_a_time = true;
  // The variables to check when it refuses the credentials.
  std::string credentials;
};

struct CallRules {
  // Gets a new token. Without it, a refused token ends the collection.
  std::function<void()> renew;
  // The service's own reading of a response, tried before the usual one. `adapted` means that the token has expired.
  std::function<std::optional<Fault::Kind>(long status, const Json& body)> fault;
  // False for a request that is billed each time that it arrives.
  bool may_repeat = true;
};

// Calls to one service, with its rate limits and passing faults waited out.
class Client {
 public:
  Client(Context context, ClientOptions options) : context_(std::move(context)), options_(std::move(options)) {}

  // The body of a sound response. `request` is called for each try, so that it can use a new token. Throws Rejected,
  // or Stopped if no request will work for now.
  Json json(const std::function<HttpRequest()>& request, const CallRules& rules = {});
  std::string text(const HttpRequest& request);

  // The first of these variables that is set. Throws InputError if none is.
  std::string secret(const std::vector<std::string>& variables);
  // Keeps the value out of messages, and returns it.
  std::string hide(std::string value);
  // What the service said, without secrets or people's names.
  std::string words_in(const Json& body) const;

 private:
  HttpResponse send(const std::function<HttpRequest()>& request, const CallRules& rules, Json* body);
  std::optional<std::chrono::milliseconds> wait_in(const HttpResponse& response) const;

  Context context_;
  ClientOptions options_;
  std::vector<std::string> secrets_;
  std::chrono::steady_clock::time_point resume_at_;
};

// "?a=1&b=2", without the parameters whose values are empty.
std::string query_string(const std::vector<std::pair<std::string, std::string>>& parameters);

}  // namespace evenhand::posts
