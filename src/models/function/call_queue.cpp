#include "models/function/call_queue.hpp"

#include <fmt/format.h>

#include <utility>

namespace evenhand {

std::size_t CallQueue::waiting() const {
  const std::scoped_lock lock(mutex_);
  return waiting_.size();
}

std::optional<CallQueue::Call> CallQueue::take() {
  const std::scoped_lock lock(mutex_);
  if (waiting_.empty()) return std::nullopt;
  Waiting next = std::move(waiting_.front());
  waiting_.pop_front();
  running_[++next_id_] = {next.owner, next.ticket, Clock::now()};
  return Call{next_id_, std::move(next.request)};
}

void CallQueue::finish(std::uint64_t id, std::variant<Reply, Fault> result) {
  {
    const std::scoped_lock lock(mutex_);
    const auto call = running_.extract(id);
    if (!call) return;
    ended_[call.mapped().owner].push_back({call.mapped().ticket, std::move(result)});
  }
  has_ended_.notify_all();
}

void CallQueue::add(const Generator* owner, std::size_t ticket, Request request) {
  std::unique_lock lock(mutex_);
  waiting_.push_back({owner, ticket, std::move(request)});
  const bool is_first = waiting_.size() == 1;
  lock.unlock();
  if (is_first) on_request_();
}

std::vector<RequestResult> CallQueue::results(const Generator* owner, std::chrono::milliseconds wait, double timeout) {
  std::unique_lock lock(mutex_);
  has_ended_.wait_for(lock, wait, [&] { return !ended_[owner].empty(); });
  std::vector<RequestResult> results = std::exchange(ended_[owner], {});
  const Clock::time_point now = Clock::now();
  std::erase_if(running_, [&](const auto& entry) {
    const Running& call = entry.second;
    if (call.owner != owner || now - call.since < std::chrono::duration<double>(timeout)) return false;
    results.push_back({call.ticket, Fault{.kind = Fault::Kind::final,
                                          .message = fmt::format("no reply in {} s. --timeout allows longer.", timeout),
                                          .maybe_billed = true}});
    return true;
  });
  return results;
}

std::vector<std::size_t> CallQueue::withdraw(const Generator* owner) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::size_t> tickets;
  for (const Waiting& request : waiting_) {
    if (request.owner == owner) tickets.push_back(request.ticket);
  }
  std::erase_if(waiting_, [&](const Waiting& request) { return request.owner == owner; });
  return tickets;
}

void CallQueue::abandon(const Generator* owner) {
  withdraw(owner);
  const std::scoped_lock lock(mutex_);
  std::erase_if(running_, [&](const auto& entry) { return entry.second.owner == owner; });
  ended_.erase(owner);
}

}  // namespace evenhand
