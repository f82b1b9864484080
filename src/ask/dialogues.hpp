#pragma once

#include <functional>
#include <span>
#include <vector>

#include "ask/asker.hpp"
#include "ask/dialogue.hpp"

// Many conversations, asked side by side: each round has the next request of every one that is not over.
namespace evenhand {

// Gets a reply to each of some queries, none of which has a script.
using AskRequests = std::function<Answers(std::span<const Query>, const AskOptions&)>;

class Dialogues {
 public:
  // It keeps references to both. The callbacks of `options` are asked only about a conversation's last reply.
  Dialogues(std::span<const Query> queries, const AskOptions& options, Responder responder);

  // Goes on with the first `count` until each is over. Returns false, and stops, if a round was cut short.
  bool ask(const AskRequests& ask_requests, std::size_t count);
  // The requests that would follow those that failed, without their cost.
  Forecast later_requests() const;
  // Only once all are over.
  Answers answers() &&;

 private:
  AskOptions options_for(const std::vector<std::size_t>& open) const;

  const AskOptions* options_;
  std::vector<Dialogue> dialogues_;
  Answers totals_;
};

}  // namespace evenhand
