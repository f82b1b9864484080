#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ask/query.hpp"
#include "domain/message.hpp"
#include "domain/reply.hpp"

namespace evenhand {

enum class Responder {
  hosted_model,
  local_model,
  // It runs its own tools, so only a call that has a result in the script is answered.
  application,
};

// One query on its way through its script. The same replies always lead to the same requests, so it needs no saved
// state: the cache answers the requests that were made before.
class Dialogue {
 public:
  // It keeps a pointer to `query`. One without a script is over at its first reply.
  Dialogue(const Query& query, Responder responder);

  bool is_over() const { return result_.has_value(); }
  // The request that is due, or that failed.
  const Query& next() const { return next_; }
  // Null for a single request.
  const Script* script() const { return query_->script.get(); }
  // The user's messages that are still to be sent, after `next`.
  std::span<const std::string> later_turns() const;
  // How many more times the model may be given results in this turn.
  std::size_t steps_left() const;

  // Whether the conversation needs nothing after this reply to `next`.
  bool is_last(const Reply& reply) const;
  // Whether a reply that was cut off, and is not the last, leaves it unable to go on.
  bool is_stopped_by_cut(const Reply& reply) const;
  // This reply to `next`, with the calls, tokens and notes of those before it.
  Reply with_earlier(Reply reply) const;

  // `cache_key` is where the reply is stored.
  void take(Reply reply, const std::string& cache_key);

  struct Result {
    Reply reply;
    // The query's own, for a conversation that has no reply.
    std::string cache_key;
    // Empty if the item's prompt says it all.
    std::string transcript;
    // Whether it was ended because the model still called tools after `max_steps`.
    bool is_out_of_steps = false;
  };
  // Only once it is over.
  Result release() { return std::move(result_).value(); }
  bool has_failed() const { return result_ && result_->reply.stop == Stop::failed; }

 private:
  std::vector<ToolCall> calls_to_answer(const Reply& reply) const;
  std::string result_of(const ToolCall& call) const;
  Conversation so_far() const;
  void go_on(Reply reply, std::vector<ToolCall> calls);
  void end(Reply reply);
  // Ends it with no text to read, since the reply that its item asks about never came.
  void break_off(Reply reply, Stop stop, const std::string& note);

  const Query* query_;
  Responder responder_;
  Query next_;
  std::size_t turns_sent_ = 0;
  std::size_t steps_ = 0;
  // Its text is the latest of this turn.
  Reply earlier_;
  std::vector<std::string> cache_keys_;
  // What people are shown, which includes an application's own calls.
  std::vector<Message> shown_;
  std::optional<Result> result_;
};

}  // namespace evenhand
