#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "ask/budget.hpp"
#include "ask/clock.hpp"
#include "base/context.hpp"
#include "models/generator.hpp"
#include "store/store.hpp"

namespace evenhand {

// The text of a `failed` reply whose request was never tried.
inline constexpr const char* unasked_text = "not asked: the run stopped first";

// A request that the cache could not answer.
struct PendingRequest {
  std::string cache_key;
  const Request* request = nullptr;
  // Where its reply goes.
  Reply* reply = nullptr;
  // Whether `reply` holds one that was cut off at a lower limit. That stands until this request has its own.
  bool is_raised = false;
};

struct DispatchOptions {
  std::string label;
  std::size_t concurrency = 1;
  Prices prices;
  // Whether to go on when most requests fail or most replies are cut short.
  bool keep_going = false;
  // Whether the token limit left nothing to score in a job's reply.
  std::function<bool(std::size_t job, const Reply&)> is_truncated;
  // Whether a job's reply is to be asked again with a higher token limit.
  std::function<bool(std::size_t job, const Request&, const Reply&)> needs_higher_limit;
  // Replies of the same run that the cache gave. Raised jobs are weighed against them.
  std::size_t stored = 0;
  // What to tell a user whose replies are mostly truncated.
  std::string truncation_advice;
  // Asked for one more job whenever a slot is free and none is waiting. Jobs are numbered on from those given.
  std::function<std::optional<PendingRequest>()> more;
  // Told as soon as a job has its reply, or has failed for good.
  std::function<void(std::size_t job)> on_end;
};

struct Dispatched {
  // The jobs that obtained a reply.
  std::size_t replies = 0;
  // Why it ended before every job had a reply. Empty if all have one.
  std::string stopped;
  // Whether some jobs were never tried to the end.
  bool is_cut_short = false;
  // The cache key of each job's reply, where that came at a raised limit.
  std::map<std::size_t, std::string> raised_cache_keys;
};

// Gets each job's reply, with retries and within the budget, and commits it before its slot is used again. A job that
// gets none has a `failed` reply. Throws InputError if the model turns out not to exist before any reply has come.
Dispatched dispatch(const Context& context, AskClock& clock, std::span<const PendingRequest> jobs, Generator& generator,
                    Store& store, Budget& budget, const DispatchOptions& options);

}  // namespace evenhand
