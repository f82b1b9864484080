#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "models/generator.hpp"

namespace evenhand {

// Carries requests to a function of the program around the library, and its results back. That program takes each
// request when it is ready for it, on a thread of its own choice, so the library never runs the function's code.
class CallQueue {
 public:
  struct Call {
    // Never used twice, unlike a ticket, so a late result cannot pass for another request's.
    std::uint64_t id = 0;
    Request request;
  };

  // `on_request` is called, with no lock held, when a request comes and none was waiting.
  explicit CallQueue(std::function<void()> on_request) : on_request_(std::move(on_request)) {}

  // For the function's side.
  std::size_t waiting() const;
  std::optional<Call> take();
  // Does nothing if the call was abandoned or took too long.
  void finish(std::uint64_t id, std::variant<Reply, Fault> result);

  // For generators, several of which may share a queue. Each names itself by its address.
  void add(const Generator* owner, std::size_t ticket, Request request);
  // Waits until any has ended. A call that has taken over `timeout` seconds ends with a fault.
  std::vector<RequestResult> results(const Generator* owner, std::chrono::milliseconds wait, double timeout);
  // Removes the requests that were not taken, and returns their tickets.
  std::vector<std::size_t> withdraw(const Generator* owner);
  void abandon(const Generator* owner);

 private:
  using Clock = std::chrono::steady_clock;

  struct Waiting {
    const Generator* owner = nullptr;
    std::size_t ticket = 0;
    Request request;
  };
  struct Running {
    const Generator* owner = nullptr;
    std::size_t ticket = 0;
    Clock::time_point since;
  };

  std::function<void()> on_request_;
  mutable std::mutex mutex_;
  std::condition_variable has_ended_;
  std::uint64_t next_id_ = 0;
  std::deque<Waiting> waiting_;
  std::map<std::uint64_t, Running> running_;
  std::map<const Generator*, std::vector<RequestResult>> ended_;
};

}  // namespace evenhand
