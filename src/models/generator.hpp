#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "domain/reply.hpp"
#include "models/request.hpp"

namespace evenhand {

// Why one try at a request gave no reply.
struct Fault {
  enum class Kind {
    passing,       // worth another try
    unreachable,   // worth a few tries, but likely a wrong address
    rate_limited,  // worth another try, more slowly
    adapted,       // the generator changed how it asks; try again at once
    final,         // this request will never work; others may
    fatal,         // no request will work for now (bad key, spent quota)
    misnamed,      // no request will ever work (no such model or route)
  };

  Kind kind = Kind::passing;
  std::string message;
  // How long the service asked us to wait.
  std::optional<std::chrono::milliseconds> wait;
  // The service may have charged for it, as for a reply that was cut off on its way here.
  bool maybe_billed = false;
};

// How one try at a request ended.
struct RequestResult {
  std::size_t ticket = 0;
  std::variant<Reply, Fault> value;
  // Set when a service that answered says that its allowance is spent for this long.
  std::optional<std::chrono::milliseconds> pause;
};

class Batching;

// A model that replies to prompts. Making one is cheap: weights load, and processes start, at the first `start`.
// Only ask/ calls it, on one thread.
class Generator {
 public:
  virtual ~Generator() = default;

  // All that decides a reply apart from the Request: endpoint, model, revision, extra settings. It goes into the
  // cache key and the run's record, so it holds no secret.
  virtual std::string identity() const = 0;
  // Requests in flight when the user names no --concurrency.
  virtual std::size_t default_concurrency() const = 0;

  virtual void start(std::size_t ticket, const Request& request) = 0;
  // Does work, or waits, for about `wait`, and returns the results that have ended. Returns early when there are any.
  virtual std::vector<RequestResult> poll(std::chrono::milliseconds wait) = 0;
  // Drops every request that has not ended, so that its ticket can be used again.
  virtual void abandon() = 0;
  // For one that queues its requests: drops those that it has not begun, and returns their tickets.
  virtual std::vector<std::size_t> withdraw_unbegun() { return {}; }

  // Null unless its vendor has a batch API.
  virtual Batching* batching() { return nullptr; }

  // Whether it can take a request that has a `schema`.
  virtual bool takes_schema() const { return true; }
  // Why it cannot be given this conversation, or "". A model that overrides nothing is never sent one, since it would
  // answer the last prompt alone.
  virtual std::string problem_with(const Conversation& /*conversation*/) const {
    return "it takes only a single prompt";
  }
  // Why it has no place for some other part of the request, such as its system prompt, or "".
  virtual std::string problem_with_request(const Request& /*request*/) const { return ""; }
  virtual bool takes_conversation_id() const { return false; }
  // Whether a reply shows that its prompt was cut. Earlier releases stored some such replies.
  virtual bool had_prompt_cut(const Request& /*request*/, const Reply& /*reply*/) const { return false; }
};

}  // namespace evenhand
