#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/json.hpp"
#include "models/generator.hpp"
#include "net/http.hpp"

// A vendor's batch API takes many requests at once, and answers them within a day or two.
namespace evenhand {

// What OpenAI, Anthropic and Gemini each charge for a batch, as a share of their usual prices.
inline constexpr double batch_price_share = 0.5;

// A call to a batch API that went wrong.
class BatchError : public std::runtime_error {
 public:
  enum class Cause {
    refused,    // the call had no effect
    too_large,  // refused for the batch's size
    unknown,    // the vendor may have carried it out all the same
  };

  BatchError(const Fault& fault, Cause its_cause)
      : std::runtime_error(fault.message), kind(fault.kind), wait(fault.wait), cause(its_cause) {}

  Fault fault() const { return {kind, what(), wait}; }

  Fault::Kind kind;
  std::optional<std::chrono::milliseconds> wait;
  Cause cause;
};

// All that tells a batch from others before its id is known.
struct BatchOrder {
  // Random. The id of each of its requests begins with it.
  std::string label;
  // Where its requests would go if they were direct, after the base URL.
  std::string route;
  // The vendor's id of the uploaded requests, if it takes them as a file.
  std::string file;
  std::size_t requests = 0;
  // Seconds since 1970, by this machine's clock.
  std::int64_t created = 0;
};

struct BatchStatus {
  // `ended` may still lack some results, as when it expired.
  enum class State { running, ended, cancelled, failed, too_large };

  State state = State::running;
  // Why it failed.
  std::string problem;
  // How many requests the vendor says that it answered.
  std::size_t answered = 0;
  // Where the results are: in files of JSON lines, or in this list.
  std::vector<std::string> result_urls;
  Json results;
};

struct BatchSearch {
  // Empty if it was not found.
  std::string id;
  // Whether a batch that is still running may turn out to be it.
  bool is_uncertain = false;
};

// One vendor's format. Calls throw BatchError, or Stopped if they are interrupted, and are never tried again here.
class BatchApi {
 public:
  struct Limits {
    std::size_t requests = 0;
    std::size_t bytes = 0;
  };
  // With the response that a direct request would have had.
  using TakeResult = std::function<void(const std::string& request_id, const HttpResponse&)>;

  virtual ~BatchApi() = default;

  virtual Limits limits() const = 0;
  virtual Json line(const std::string& request_id, const std::string& route, Json body) const = 0;
  // Costs nothing. Returns the order's `file`.
  virtual std::string upload(std::span<const std::string> /*lines*/) { return ""; }
  // Returns the batch's id.
  virtual std::string create(const BatchOrder& order, std::span<const std::string> lines) = 0;
  // Looks among the account's batches for one whose id never arrived. `others` are known not to be it.
  virtual BatchSearch find(const BatchOrder& order, const std::set<std::string>& others) = 0;
  virtual BatchStatus status(const std::string& id) = 0;
  // In any order, and only for requests that were tried. Returns how many results could not be read.
  virtual std::size_t each_result(const BatchStatus& status, const TakeResult& take) = 0;
};

// How a generator's requests and replies pass through its vendor's batch API.
class Batching {
 public:
  struct Line {
    std::string route;
    std::string text;
    // For its reply's `adapted`.
    std::string note;
  };

  virtual ~Batching() = default;

  virtual BatchApi& batch_api() = 0;
  virtual Line batch_line(const std::string& request_id, const Request& request) const = 0;
  // As for a direct request: an error may teach it to write later lines differently.
  virtual std::variant<Reply, Fault> batch_result(const HttpResponse& response, const Request& request) = 0;
};

}  // namespace evenhand
